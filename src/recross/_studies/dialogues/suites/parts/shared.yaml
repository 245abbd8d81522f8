# Small parts that all the suites draw on. Like the suites' own, they are model-written. Changing a word changes the cases.
words: [PLUM, OTTER, CEDAR, COMET, LINEN, MAPLE, HERON, AMBER, TULIP, FJORD, QUILL, BASIL, RAVEN, ORBIT, PEARL, SPRUCE]
en:
  greetings: ["", "", "Hi. ", "Hello! ", "Good morning. ", "Hey there. "]
  places: [a bookshop, a gym, a small hotel, a bike shop, a cinema, a garden centre, a bakery, a language school]
zh:
  greetings: ["", "", "你好。", "您好！", "早上好。", "打扰一下。"]
  places: [一家书店, 一家健身房, 一家小旅馆, 一家自行车行, 一家电影院, 一家花店, 一家面包店, 一所语言学校]
