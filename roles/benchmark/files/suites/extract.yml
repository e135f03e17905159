---
# Facts to find in a short passage. `not` holds the passage's other candidates, so that repeating it fails.
- id: conference_city
  level: 1
  passage: Marta lives in Porto and works in Braga. Next week she flies to Oslo for a conference, changing in Munich.
  prompt: In which city is the conference? Reply with only the city.
  text: Oslo
  not: [Porto, Braga, Munich]

- id: invoice_number
  level: 1
  passage: Customer 5521 placed order 7304. Invoice 9186 was sent to post box 2240.
  prompt: What is the invoice number? Reply with only the number.
  text: "9186"
  not: ["5521", "7304", "2240"]

- id: who_cooked
  level: 1
  passage: At the camp, Omar pitched the tent, Lena fetched water, Priya cooked dinner and Tom washed up.
  prompt: Who made the meal? Reply with only the name.
  text: Priya
  not: [Omar, Lena, Tom]

- id: door_colour
  level: 1
  passage: The cottage has white walls, a green door, blue shutters and a red roof.
  prompt: What colour is the door? Reply with only the colour.
  text: green
  not: [white, blue, red]

- id: billing_address
  level: 1
  passage: Write to help@example.org for faults, pay@example.org for bills and team@example.org for jobs.
  prompt: Which address handles bills? Reply with only the address.
  text: pay@example.org
  not: [help@example.org, team@example.org]

- id: closed_day
  level: 1
  passage: The museum has tours on Monday, is closed on Wednesday, opens late on Friday and is free on Sunday.
  prompt: On which day can nobody visit? Reply with only the day.
  text: Wednesday
  not: [Monday, Friday, Sunday]

- id: bridge_year
  level: 1
  passage: The town got its mill in 1822, its bridge in 1867, its school in 1891 and its station in 1904.
  prompt: When was the bridge built? Reply with only the year.
  text: "1867"
  not: ["1822", "1891", "1904"]

- id: failed_service
  level: 1
  passage: "nginx: running. redis: running. postfix: failed. cron: running."
  prompt: Which service has a problem? Reply with only its name.
  text: postfix
  not: [nginx, redis, cron]

- id: pet_name
  level: 1
  passage: The Okafors have a dog called Pepper, a cat called Miso, a parrot called Captain and a pony called Fudge.
  prompt: What is their bird called? Reply with only the name.
  text: Captain
  not: [Pepper, Miso, Fudge]

- id: instrument
  level: 1
  passage: In the band, Yuki plays drums, Sam plays trumpet, Ines plays cello and Raj plays piano.
  prompt: What does Sam play? Reply with only the instrument.
  text: trumpet
  not: [drums, cello, piano]

- id: departure_gate
  level: 1
  passage: Flights leave for Rome from gate B12, for Cairo from gate C7, for Lima from gate A30 and for Seoul from D4.
  prompt: Which gate is for Lima? Reply with only the gate.
  text: A30
  not: [B12, C7, D4]

- id: harvest_month
  level: 1
  passage: We prune the vines in February, tie them in April, pick the grapes in September and bottle in December.
  prompt: When is the harvest? Reply with only the month.
  text: September
  not: [February, April, December]

- id: moved_meeting
  level: 2
  passage: >-
    The review was set for Monday, then moved to Thursday. Dev asked for Friday, but that was refused.
    Notes are due on Tuesday.
  prompt: On which day is the review? Reply with only the day.
  text: Thursday
  not: [Monday, Friday, Tuesday]

- id: cheapest_in_stock
  level: 2
  passage: Kettle $24, in stock. Toaster $15, sold out. Blender $19, in stock. Grill $42, in stock. Iron $22, in stock.
  prompt: Which is the cheapest item in stock? Reply with only the item.
  text: Blender
  not: [Kettle, Toaster, Grill, Iron]

- id: manager_of_manager
  level: 2
  passage: Noor reports to Ivan. Beth reports to Chen. Ivan reports to Beth. Chen reports to Dara.
  prompt: Who is the manager of Noor's manager? Reply with only the name.
  text: Beth
  not: [Ivan, Chen, Dara]

- id: order_as_json
  level: 2
  passage: Please send twelve candles to Leeds, not to our old shop in York.
  prompt: What is the order? Reply with only a JSON object with the keys "quantity" (an integer) and "city".
  reference: '{"quantity": 12, "city": "Leeds"}'
  rules: {json: {quantity: 12, city: Leeds}}

- id: absent_guest
  level: 2
  passage: Ana, Boris, Cleo, Dan and Emil were invited. Dan and Ana came early, and Emil arrived later with Boris.
  prompt: Which invited person is not said to have come? Reply with only the name.
  text: Cleo
  not: [Ana, Boris, Dan, Emil]

- id: room_by_role
  level: 2
  passage: >-
    Dr Weiss is in room 214, Dr Amato in 305, Dr Kuhn in 118 and Dr Singh in 422.
    Singh treats skin, Weiss eyes, Amato teeth and Kuhn hearts.
  prompt: Which room is the dentist in? Reply with only the number.
  text: "305"
  not: ["214", "118", "422"]

- id: active_setting
  level: 2
  passage: "A config file has the lines `#port=8080`, `admin_port=9001`, `port=7443` and `#port=3000`."
  prompt: Lines that start with "#" are ignored. What is the value of port? Reply with only the number.
  text: "7443"
  not: ["8080", "9001", "3000"]

- id: earliest_event
  level: 2
  passage: Lunch is at 12:30 pm, yoga at 6:15 pm, swimming at 7:45 am, piano at 1:10 pm and shopping at 10:00 am.
  prompt: Which activity is earliest in the day? Reply with only the activity.
  text: swimming
  not: [Lunch, yoga, piano, shopping]

- id: final_dish
  level: 2
  passage: >-
    Gil wanted the salmon, but it had run out. He skipped the lasagne and had what Mona had. She chose risotto
    over curry.
  prompt: What did Gil eat? Reply with only the dish.
  text: risotto
  not: [salmon, lasagne, curry]

- id: person_as_json
  level: 2
  passage: Tessa, 34, met her brother Milo, 29, at the station.
  prompt: Who is the brother? Reply with only a JSON object with the keys "name" and "age" (an integer).
  reference: '{"name": "Milo", "age": 29}'
  rules: {json: {name: Milo, age: 29}}

- id: third_place
  level: 2
  passage: Kofi won the race. Lars came last, just behind Uma. Wen beat Zoe, and both of them beat Uma.
  prompt: Which of the five came third? Reply with only the name.
  text: Zoe
  not: [Kofi, Lars, Uma, Wen]

- id: still_logged_in
  level: 3
  passage: "Log: eva in, max in, eva out, ali in, joy in, max out, eva in, ned in, joy out, ali out, max in, eva out."
  prompt: Who is in at the end? Reply with only a JSON array of the names, in alphabetical order.
  reference: '["max", "ned"]'
  rules: {json: [max, ned]}

- id: unpaid_totals
  level: 3
  passage: >-
    Acme $40 unpaid. Birk $25 paid. Acme $15 paid. Birk $30 unpaid. Acme $22 unpaid. Cato $18 paid. Birk $9
    unpaid.
  prompt: >-
    Who still owes how much? Reply with only a JSON object from name to integer total, omitting those who owe
    nothing.
  reference: '{"Acme": 62, "Birk": 39}'
  rules: {json: {Acme: 62, Birk: 39}}

- id: largest_rise
  level: 3
  passage: "Sales last year and this year: Aden 410, 455. Bern 120, 188. Cork 630, 560. Doha 275, 349. Essen 88, 151."
  prompt: Where did sales rise by the most units? Reply with only the city.
  text: Doha
  not: [Aden, Bern, Cork, Essen]

- id: delivery_date
  level: 3
  passage: Ordered on 27 April 2026 and shipped two days later, the parcel took five days to arrive instead of three.
  prompt: When did it arrive? Reply with only the date, as YYYY-MM-DD.
  text: "2026-05-04"
  not: ["2026-05-02", "2026-04-29", "2026-05-03", "2026-05-05"]

- id: matching_flats
  level: 3
  passage: >-
    Elm: 2 rooms, $900, pets. Fir: 3 rooms, $1000, pets. Oak: 3 rooms, $950, no pets. Ash: 4 rooms, $980, pets.
    Yew: 1 room, $600, pets. Bay: 2 rooms, $870, pets.
  prompt: >-
    Which flats allow pets, have 2 or more rooms and cost under $1000? Reply with only a JSON array of names,
    cheapest first.
  reference: '["Bay", "Elm", "Ash"]'
  rules: {json: [Bay, Elm, Ash]}

- id: changed_votes
  level: 3
  passage: >-
    Ada and Ben vote for tacos, Cy and Di for sushi, Ed for pizza and Flo for ramen. Then Ben switches to Ed's choice,
    Di switches to Ben's new choice, and Ed switches to Flo's. Finally Cy copies Ed.
  prompt: Which food has the most votes? Reply with only the food.
  text: ramen
  not: [tacos, sushi, pizza]

- id: family_link
  level: 3
  passage: >-
    Rosa's children are Hal and Ida. Hal is married to Jo, whose brother is Ken. Ida is married to Leo.
    Hal's son is Max, Ida's son is Ned, and Ken's son is Otto.
  prompt: Who is Max's cousin on his mother's side? Reply with only the name.
  text: Otto
  not: [Rosa, Hal, Ida, Leo, Ned]
