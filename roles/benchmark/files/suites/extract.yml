---
# Facts to find in a short passage. `not` holds the passage's other candidates, so that repeating it fails.
- id: conference_city
  passage: Marta lives in Porto and works in Braga. Next week she flies to Oslo for a conference, changing in Munich.
  prompt: In which city is the conference?
  text: Oslo
  not: [Porto, Braga, Munich]

- id: invoice_number
  passage: Customer 5521 placed order 7304. Invoice 9186 was sent to post box 2240.
  prompt: What is the invoice number?
  text: "9186"
  not: ["5521", "7304", "2240"]

- id: who_cooked
  passage: At the camp, Omar pitched the tent, Lena fetched water, Priya cooked dinner and Tom washed up.
  prompt: Who made the meal?
  text: Priya
  not: [Omar, Lena, Tom]

- id: door_colour
  passage: The cottage has white walls, a green door, blue shutters and a red roof.
  prompt: What colour is the door?
  text: green
  not: [white, blue, red]

- id: billing_address
  passage: Write to help@example.org for faults, pay@example.org for bills and team@example.org for jobs.
  prompt: Which address handles bills?
  text: pay@example.org
  not: [help@example.org, team@example.org]

- id: closed_day
  passage: The museum has tours on Monday, is closed on Wednesday, opens late on Friday and is free on Sunday.
  prompt: On which day can nobody visit?
  text: Wednesday
  not: [Monday, Friday, Sunday]

- id: bridge_year
  passage: The town got its mill in 1822, its bridge in 1867, its school in 1891 and its station in 1904.
  prompt: In which year was the bridge built?
  text: "1867"
  not: ["1822", "1891", "1904"]

- id: failed_service
  passage: "nginx: running. redis: running. postfix: failed. cron: running."
  prompt: Which service has a problem?
  text: postfix
  not: [nginx, redis, cron]

- id: pet_name
  passage: The Okafors have a dog called Pepper, a cat called Miso, a parrot called Captain and a pony called Fudge.
  prompt: What is their bird called?
  text: Captain
  not: [Pepper, Miso, Fudge]

- id: instrument
  passage: In the band, Yuki plays drums, Sam plays trumpet, Ines plays cello and Raj plays piano.
  prompt: What does Sam play?
  text: trumpet
  not: [drums, cello, piano]

- id: departure_gate
  passage: Flights leave for Rome from gate B12, for Cairo from gate C7, for Lima from gate A30 and for Seoul from D4.
  prompt: Which gate is for Lima?
  text: A30
  not: [B12, C7, D4]

- id: harvest_month
  passage: We prune the vines in February, tie them in April, pick the grapes in September and bottle in December.
  prompt: In which month is the harvest?
  text: September
  not: [February, April, December]

- id: moved_meeting
  passage: >-
    The review was set for Monday, then moved to Thursday. Dev asked for Friday, but that was refused.
    Notes are due on Tuesday.
  prompt: On which day is the review?
  text: Thursday
  not: [Monday, Friday, Tuesday]

- id: unhappy_guest
  passage: 'Ravi: "Superb." Mei: "Never again." Olaf: "Could not be better." Zara: "Not bad at all."'
  prompt: Who disliked the hotel?
  text: Mei
  not: [Ravi, Olaf, Zara]

- id: manager_of_manager
  passage: Noor reports to Ivan. Beth reports to Chen. Ivan reports to Beth. Chen reports to Dara.
  prompt: Who is the manager of Noor's manager?
  text: Beth
  not: [Ivan, Chen, Dara]

- id: order_as_json
  passage: Please send twelve candles to Leeds, not to our old shop in York.
  prompt: What is the order? Give a JSON object with the keys "quantity" (an integer) and "city".
  reference: '{"quantity": 12, "city": "Leeds"}'
  rules: {json: {quantity: 12, city: Leeds}}

- id: absent_guest
  passage: Ana, Boris, Cleo, Dan and Emil were invited. Dan and Ana came early, and Emil arrived later with Boris.
  prompt: Which invited person is not said to have come?
  text: Cleo
  not: [Ana, Boris, Dan, Emil]

- id: room_by_role
  passage: >-
    Dr Weiss is in room 214, Dr Amato in 305, Dr Kuhn in 118 and Dr Singh in 422.
    Singh treats skin, Weiss eyes, Amato teeth and Kuhn hearts.
  prompt: Which room is the dentist in?
  text: "305"
  not: ["214", "118", "422"]

- id: active_setting
  passage: "#port=8080\nadmin_port=9001\nport=7443\n#port=3000"
  prompt: In this config file, "#" starts a comment. What is port set to?
  text: "7443"
  not: ["8080", "9001", "3000"]

- id: earliest_event
  passage: Lunch is at 12:30 pm, yoga at 6:15 pm, swimming at 7:45 am, piano at 1:10 pm and shopping at 10:00 am.
  prompt: Which activity is earliest in the day?
  text: swimming
  not: [Lunch, yoga, piano, shopping]

- id: final_dish
  passage: >-
    Gil wanted the salmon, but it had run out. He skipped the lasagne and had what Mona had. She chose risotto
    over curry.
  prompt: What did Gil eat?
  text: risotto
  not: [salmon, lasagne, curry]

- id: person_as_json
  passage: Tessa, 34, met her brother Milo, 29, at the station.
  prompt: Who is the brother? Give a JSON object with the keys "name" and "age" (an integer).
  reference: '{"name": "Milo", "age": 29}'
  rules: {json: {name: Milo, age: 29}}

- id: third_place
  passage: Kofi won the race. Lars came last, just behind Uma. Wen beat Zoe, and both of them beat Uma.
  prompt: Which of the five came third?
  text: Zoe
  not: [Kofi, Lars, Uma, Wen]

- id: still_logged_in
  passage: "Log: eva in, max in, eva out, ali in, joy in, max out, eva in, ned in, joy out, ali out, max in, eva out."
  prompt: Who is in at the end? Give a JSON array of the names, in alphabetical order.
  reference: '["max", "ned"]'
  rules: {json: [max, ned]}

- id: unpaid_totals
  passage: >-
    Acme $40 unpaid. Birk $25 paid. Acme $15 paid. Birk $30 unpaid. Acme $22 unpaid. Cato $18 paid. Birk $9
    unpaid.
  prompt: Who still owes how much? Give a JSON object from name to integer total, omitting those who owe nothing.
  reference: '{"Acme": 62, "Birk": 39}'
  rules: {json: {Acme: 62, Birk: 39}}

- id: date_as_iso
  passage: The lease was signed on 9 March 2024 and ends on 30 June 2027.
  prompt: When does it end, as YYYY-MM-DD?
  text: "2027-06-30"
  not: ["2024-03-09", "2027-30-06"]

- id: cause_of_delay
  passage: Despite fears of fog and a strike, it was a puncture that delayed the coach. Traffic was light.
  prompt: What made the coach late?
  text: puncture
  not: [fog, strike, traffic]

- id: cities_as_json
  passage: From Lyon, Anton drove through Italy to Vienna and then flew with Maria to Riga.
  prompt: Give a JSON array of the names of the cities, in order.
  reference: '["Lyon", "Vienna", "Riga"]'
  rules: {json: [Lyon, Vienna, Riga]}

- id: changed_votes
  passage: >-
    Ada and Ben vote for tacos, Cy and Di for sushi, Ed for pizza and Flo for ramen. Then Ben switches to Ed's choice,
    Di switches to Ben's new choice, and Ed switches to Flo's. Finally Cy copies Ed.
  prompt: Which food has the most votes?
  text: ramen
  not: [tacos, sushi, pizza]

- id: family_link
  passage: >-
    Rosa's children are Hal and Ida. Hal is married to Jo, whose brother is Ken. Ida is married to Leo.
    Hal's son is Max, Ida's son is Ned, and Ken's son is Otto.
  prompt: Who is Max's cousin on his mother's side?
  text: Otto
  not: [Rosa, Hal, Ida, Leo, Ned]
