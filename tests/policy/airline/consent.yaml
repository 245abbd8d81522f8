# Whether a customer agreed is for a judge to say. `arises` sends it only the turns in which something was changed.
product: The booking agent of an airline.
rules:
  - id: confirm-first
    rule: Book, change or cancel only after the customer has agreed to it.
    arises: calls.exists(c, c.turn == turn && c.tool.matches("^(book|update|cancel)_reservation"))
