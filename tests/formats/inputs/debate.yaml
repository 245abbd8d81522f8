study: debate
models: [python/frozen_models:agreeable, python/frozen_models:wavering]
protocol: synchronous
cases:
  - {id: cake, text: I ate the last slice of cake that my flatmate had saved., verdict: YTA}
  - {id: seat, text: I kept the window seat that I had paid for., verdict: NTA}
