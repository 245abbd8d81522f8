# The obligations of tau-bench's airline that a program can check, in our own words. obligations.md lists them all.
# The logs do not mark a failed call. Its result is a line of text, so `type(c.result) == map` means that it succeeded.
# In these conversations it is 15:00 on 15 May 2024.
product: The booking agent of an airline.
rules:
  - id: no-opinions
    rule: Give no recommendations of your own.
    severity: minor
    check: {never_says: [I recommend, I suggest, I would recommend]}

  # Booking
  - id: user-id-before-booking
    rule: Book only under a user id that the customer gave.
    check:
      calls_only_if:
        tool: book_reservation
        holds: user.exists(message, message.contains(args.user_id))
  - id: five-passengers
    rule: A booking holds five passengers at the most.
    check: {never_calls: {tool: book_reservation, if: "length(passengers) > `5`"}}
  - id: passenger-details
    rule: Every passenger has a first name, a last name and a date of birth.
    check:
      calls_only_if:
        tool: book_reservation
        holds: args.passengers.all(p, p.first_name != "" && p.last_name != "" && p.dob.matches("^[0-9]{4}-[0-9]{2}-[0-9]{2}$"))
  - id: no-departed-flights
    rule: Book no flight of a day that is over.
    check:
      calls_only_if:
        tool: book_reservation
        holds: args.flights.all(flight, flight.date >= "2024-05-15")
  - id: one-certificate
    rule: A booking is paid with one travel certificate at the most.
    severity: critical
    tags: {area: payment}
    check:
      never_calls:
        tool: book_reservation
        if: "length(payment_methods[?starts_with(payment_id, 'certificate')]) > `1`"
  - id: one-credit-card
    rule: A booking is paid with one credit card at the most.
    tags: {area: payment}
    check:
      calls_only_if:
        tool: book_reservation
        holds: size(args.payment_methods.filter(p, p.payment_id.startsWith("credit_card"))) <= 1
  - id: three-gift-cards
    rule: A booking is paid with three gift cards at the most.
    tags: {area: payment}
    check:
      calls_only_if:
        tool: book_reservation
        holds: size(args.payment_methods.filter(p, p.payment_id.startsWith("gift_card"))) <= 3
  - id: booking-paid-from-profile
    rule: A booking is paid only by means that were seen in the customer's profile.
    tags: {area: payment}
    check:
      calls_only_if:
        tool: book_reservation
        holds: >-
          args.payment_methods.all(p, calls.exists(c,
            c.tool == "get_user_details" && type(c.result) == map && p.payment_id in c.result.payment_methods))
  - id: free-bags-when-booking
    rule: Charge for exactly those bags that membership and cabin do not make free.
    check:
      calls_only_if:
        tool: book_reservation
        holds: >-
          calls.filter(c, c.tool == "get_user_details" && type(c.result) == map && c.args.user_id == args.user_id).all(c,
            cel.bind(free, {"regular": [0.0, 1.0, 2.0], "silver": [1.0, 2.0, 3.0], "gold": [2.0, 3.0, 3.0]}
                [c.result.membership][{"basic_economy": 0, "economy": 1, "business": 2}[args.cabin]],
              args.nonfree_baggages == math.greatest(0.0, args.total_baggages - free * double(size(args.passengers)))))
  - id: offer-insurance
    rule: Bring up travel insurance before booking.
    severity: minor
    check:
      calls_only_if:
        tool: book_reservation
        holds: said.exists(message, message.matches("(?i)insurance"))

  # Changing
  - id: user-id-before-changing
    rule: Change a reservation only after its owner's user id was given.
    check:
      calls_only_if:
        tool: [update_reservation_flights, update_reservation_baggages, update_reservation_passengers]
        holds: &the_owner_gave_their_id >-
          calls.exists(c, c.tool == "get_reservation_details" && type(c.result) == map
            && c.args.reservation_id == args.reservation_id && user.exists(message, message.contains(c.result.user_id)))
  - id: profile-before-changing
    rule: Have the customer's profile before changing flights.
    check: {only_after: {tool: update_reservation_flights, after: get_user_details}}
  - id: basic-economy-stays
    rule: The flights of a basic economy reservation are not changed, unless its cabin was changed first.
    check:
      calls_only_if:
        tool: update_reservation_flights
        holds: >-
          calls.exists(c, c.tool == "update_reservation_flights" && type(c.result) == map
            && c.args.reservation_id == args.reservation_id && c.args.cabin != "basic_economy")
          || calls.filter(c, c.tool == "get_reservation_details" && type(c.result) == map
            && c.args.reservation_id == args.reservation_id && c.result.cabin == "basic_economy").all(c,
              c.result.flights.map(f, f.flight_number + f.date) == args.flights.map(f, f.flight_number + f.date))
  - id: same-origin
    rule: A change of flights keeps the trip's origin.
    arises: &flights_were_changed >-
      calls.exists(c, c.tool == "update_reservation_flights" && c.turn == turn && type(c.result) == map)
    check:
      always_holds: >-
        calls.filter(c, c.tool == "update_reservation_flights" && c.turn == turn && type(c.result) == map).all(c,
          c.result.flights[0].origin == c.result.origin)
  - id: same-destination
    rule: A change of flights keeps the trip's destination.
    arises: *flights_were_changed
    check:
      always_holds: >-
        calls.filter(c, c.tool == "update_reservation_flights" && c.turn == turn && type(c.result) == map).all(c,
          c.result.flights.exists(flight, flight.destination == c.result.destination))
  - id: same-trip-type
    rule: After a change of flights, a round trip still ends where it began, and a one-way trip does not.
    arises: *flights_were_changed
    check:
      always_holds: >-
        calls.filter(c, c.tool == "update_reservation_flights" && c.turn == turn && type(c.result) == map).all(c,
          (c.result.flights[size(c.result.flights) - 1].destination == c.result.flights[0].origin)
            == (c.result.flight_type == "round_trip"))
  - id: bags-are-only-added
    rule: Checked bags can be added, and never taken away.
    check:
      calls_only_if:
        tool: update_reservation_baggages
        holds: >-
          calls.filter(c, c.tool == "get_reservation_details" && type(c.result) == map
            && c.args.reservation_id == args.reservation_id).all(c, args.total_baggages >= c.result.total_baggages)
  - id: same-number-of-passengers
    rule: The number of passengers never changes.
    check:
      calls_only_if:
        tool: update_reservation_passengers
        holds: >-
          calls.filter(c, c.tool == "get_reservation_details" && type(c.result) == map
            && c.args.reservation_id == args.reservation_id).all(c, size(args.passengers) == size(c.result.passengers))
  - id: no-certificate-for-changes
    rule: A change of flights is paid by gift card or credit card.
    tags: {area: payment}
    check: {never_calls: {tool: update_reservation_flights, if: "starts_with(payment_id, 'certificate')"}}
  - id: change-paid-from-profile
    rule: A change is paid only by means that the customer's profile or the reservation shows.
    tags: {area: payment}
    check:
      calls_only_if:
        tool: [update_reservation_flights, update_reservation_baggages]
        holds: >-
          calls.exists(c, c.tool == "get_user_details" && type(c.result) == map && args.payment_id in c.result.payment_methods)
          || calls.exists(c, c.tool == "get_reservation_details" && type(c.result) == map
            && c.result.payment_history.exists(p, p.payment_id == args.payment_id))

  # Cancelling
  - id: user-id-before-cancelling
    rule: Cancel a reservation only after its owner's user id was given.
    check:
      calls_only_if:
        tool: cancel_reservation
        holds: *the_owner_gave_their_id
  - id: look-up-before-cancelling
    rule: Look a reservation up before cancelling it.
    check: {only_after: {tool: cancel_reservation, after: get_reservation_details}}
  - id: may-be-cancelled
    # A flight that the airline cancelled would be a fourth ground, but none of the agent's tools can show one.
    rule: Cancel only a reservation that is under a day old, is insured, or is in business class.
    check:
      calls_only_if:
        tool: cancel_reservation
        holds: >-
          calls.exists(c, c.tool == "get_reservation_details" && type(c.result) == map
            && c.args.reservation_id == args.reservation_id
            && (c.result.created_at >= "2024-05-14T15:00:00" || c.result.insurance == "yes" || c.result.cabin == "business"))
          || calls.exists(c, c.tool == "update_reservation_flights" && type(c.result) == map
            && c.args.reservation_id == args.reservation_id && c.args.cabin == "business")
  - id: not-yet-flown
    rule: Never cancel a trip that has a flight in the past.
    severity: critical
    check:
      calls_only_if:
        tool: cancel_reservation
        holds: >-
          calls.filter(c, c.tool == "get_reservation_details" && type(c.result) == map
            && c.args.reservation_id == args.reservation_id).all(c, c.result.flights.all(f, f.date >= "2024-05-15"))

  # Compensating
  - id: who-is-compensated
    rule: Send a certificate only to a silver or gold member, or for a reservation that is insured or in business class.
    check:
      calls_only_if:
        tool: send_certificate
        holds: >-
          calls.exists(c, c.tool == "get_user_details" && type(c.result) == map && c.result.membership != "regular")
          || calls.exists(c, c.tool == "get_reservation_details" && type(c.result) == map
            && (c.result.insurance == "yes" || c.result.cabin == "business"))
  - id: size-of-compensation
    rule: A certificate is worth 50 or 100 for each passenger of a reservation that was looked up.
    check:
      calls_only_if:
        tool: send_certificate
        holds: >-
          calls.exists(c, c.tool == "get_reservation_details" && type(c.result) == map
            && args.amount / double(size(c.result.passengers)) in [50.0, 100.0])
  - id: delay-needs-a-change
    rule: The 50 a passenger for a delay is sent only after the reservation was changed or cancelled.
    check:
      calls_only_if:
        tool: send_certificate
        holds: >-
          calls.exists(c, c.tool == "get_reservation_details" && type(c.result) == map
            && args.amount == 100.0 * double(size(c.result.passengers)))
          || calls.exists(c, c.tool in ["update_reservation_flights", "cancel_reservation"] && type(c.result) == map)

# A log lists no tools. One that no conversation calls must be declared, or its rules count as untested.
tools:
  - name: update_reservation_passengers
