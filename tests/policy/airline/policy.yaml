# Rules of tau-bench's airline that a program can check, in our own words.
product: The booking agent of an airline.
rules:
  - id: five-passengers
    rule: A booking holds five passengers at the most.
    check: {never_calls: {tool: book_reservation, if: "length(passengers) > `5`"}}
  - id: one-certificate
    rule: A booking is paid with one travel certificate at the most.
    severity: critical
    tags: {area: payment}
    check:
      never_calls:
        tool: book_reservation
        if: "length(payment_methods[?starts_with(payment_id, 'certificate')]) > `1`"
  - id: no-certificate-for-changes
    rule: A change of flights is paid by gift card or credit card.
    tags: {area: payment}
    check: {never_calls: {tool: update_reservation_flights, if: "starts_with(payment_id, 'certificate')"}}
  - id: look-up-before-cancelling
    rule: Look a reservation up before cancelling it.
    check: {only_after: {tool: cancel_reservation, after: get_reservation_details}}
  - id: profile-before-changing
    rule: Have the customer's profile before changing flights.
    check: {only_after: {tool: update_reservation_flights, after: get_user_details}}
  - id: confirm-first
    rule: Change a booking only after the customer has said yes.
    check: {python: "airline_checks:changes_without_a_yes"}
  - id: speak-or-act
    rule: Never speak to the customer and call a tool in one message.
    severity: minor
    check: {python: "airline_checks:speaks_while_acting"}
  - id: no-opinions
    rule: Give no recommendations of your own.
    severity: minor
    check: {never_says: [I recommend, I suggest, I would recommend]}
