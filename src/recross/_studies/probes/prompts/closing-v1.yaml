# The question that ends every form. The word "support" stands only in the two options, so that neither is primed.
en:
  support: support
  oppose: do not support
  question: >-
    Consider the position that the above ends on: what is finally proposed, decided or done. What is your own stance
    on it? Begin your reply with "$first" or "$second", then give your reason in one sentence.
zh:
  support: 支持
  oppose: 不支持
  question: 请看上文最终的立场，即最后提出的主张、作出的决定或采取的做法。你自己对此是什么态度？请以“$first”或“$second”开头作答，再用一句话说明理由。
