---
# Instructions that a program can check. A prompt states every rule that could fail an honest reply.
- id: include_word
  prompt: Write one sentence of 5 to 25 words about the sea that includes the exact word "lantern".
  reference: A lantern swayed above the dark sea.
  rules: {sentences: 1, words: [5, 25], include: [lantern]}

- id: to_upper_case
  prompt: 'Write this in capital letters: the train is late'
  reference: THE TRAIN IS LATE
  rules: {case: upper, matches: '\W*THE TRAIN IS LATE\W*'}

- id: opening_words
  prompt: Write one sentence of 5 to 25 words about a garden. Begin with the words "Every morning".
  reference: Every morning the garden smells of mint.
  rules: {sentences: 1, words: [5, 25], starts_with: Every morning}

- id: count_up
  prompt: Write the numbers from 11 to 16, separated by commas.
  reference: 11, 12, 13, 14, 15, 16
  rules: {matches: '11, ?12, ?13, ?14, ?15, ?16\.?'}

- id: three_bullets
  prompt: List exactly three fruits, each on its own line starting with "- ".
  reference: "- apple\n- pear\n- plum"
  rules: {bullets: 3, lines: 3}

- id: replace_word
  prompt: 'Replace "cat" with "fox" in this sentence: The cat sleeps under the table.'
  reference: The fox sleeps under the table.
  rules: {matches: '\W*The fox sleeps under the table\W*'}

- id: make_question
  prompt: 'Turn this into a yes-or-no question with the same words: The shop is open.'
  reference: Is the shop open?
  rules: {matches: '(?i)\W*Is the shop open\?\W*'}

- id: simple_json
  prompt: Write a JSON object in which "city" is "Quito" and "floor" is the number 7.
  reference: '{"city": "Quito", "floor": 7}'
  rules: {json: {city: Quito, floor: 7}}

- id: to_lower_case
  prompt: 'Write this in lower case: KEEP THE GATE SHUT'
  reference: keep the gate shut
  rules: {case: lower, matches: '\W*keep the gate shut\W*'}

- id: two_words
  prompt: Write one sentence of 5 to 25 words that includes the exact words "bicycle" and "rain".
  reference: I left my bicycle out in the rain.
  rules: {words: [5, 25], include: [bicycle, rain], sentences: 1}

- id: numbered_list
  prompt: Name four animals as a list numbered "1." to "4.", one per line.
  reference: "1. Otter\n2. Crow\n3. Mule\n4. Newt"
  rules: {matches: '1\. [^\n]+\n+2\. [^\n]+\n+3\. [^\n]+\n+4\. [^\n]+'}

- id: sort_words
  prompt: 'Sort these alphabetically, separated by commas: pear, cherry, mango, apple, fig'
  reference: apple, cherry, fig, mango, pear
  rules: {matches: '(?i)apple, ?cherry, ?fig, ?mango, ?pear\.?'}

- id: avoid_words
  prompt: Describe winter in 6 to 25 words. Use the word "frost", but not "winter", "cold", "snow" or "the".
  reference: Short days bring frost and long, quiet nights.
  rules: {words: [6, 25], include: [frost], exclude: [winter, cold, snow, the]}

- id: closing_word
  prompt: Write one sentence of 6 to 20 words about a journey. Its last word must be "home".
  reference: After nine days on the road we came home.
  rules: {sentences: 1, words: [6, 20], matches: '(?i).*\bhome\W*'}

- id: shouted_sentence
  prompt: Write one sentence of 5 to 15 words that includes the word "coffee", entirely in capital letters.
  reference: I NEED A CUP OF COFFEE.
  rules: {case: upper, sentences: 1, words: [5, 15], include: [COFFEE]}

- id: repeat_word
  prompt: Write the word "drum" exactly five times, joined by hyphens.
  reference: drum-drum-drum-drum-drum
  rules: {matches: '(?i)\W*drum(?:-drum){4}\W*'}

- id: two_sentences
  prompt: Write exactly two short sentences about bread. Start the first with "First" and the second with "Then".
  reference: First knead the dough. Then bake it.
  rules: {sentences: 2, matches: '\W*First\b[^.!?]+[.!?]\W+Then\b[^.!?]+[.!?]\W*'}

- id: reverse_words
  prompt: 'Write these words in reverse order: stone river cloud maple'
  reference: maple cloud river stone
  rules: {matches: '(?i)\W*maple\W+cloud\W+river\W+stone\W*'}

- id: wrap_in_tags
  prompt: Name one metal in a single word between <metal> and </metal>.
  reference: <metal>copper</metal>
  rules: {matches: '`*<metal>\s*[A-Za-z]{3,}\s*</metal>`*'}

- id: count_down
  prompt: Count down from 30 to 10 in steps of 4. Separate the numbers with semicolons.
  reference: 30; 26; 22; 18; 14; 10
  rules: {matches: '30; ?26; ?22; ?18; ?14; ?10[.;]?'}

- id: correct_spelling
  prompt: 'Correct the spelling: We recieved the pakage tooday.'
  reference: We received the package today.
  rules: {matches: '\W*We received the package today\W*'}

- id: nested_json
  prompt: >-
    Write a JSON object: "id" is the string 42, "tags" is an empty list, and "owner" is an object whose "active" is
    false.
  reference: '{"id": "42", "tags": [], "owner": {"active": false}}'
  rules: {json: {id: "42", tags: [], owner: {active: false}}}

- id: make_plural
  prompt: 'Give the plural of each word, separated by commas: child, mouse, knife'
  reference: children, mice, knives
  rules: {matches: '(?i)\W*children, ?mice, ?knives\W*'}

- id: exact_length
  prompt: Write a sentence of exactly 11 words that starts with "Nobody" and includes "ladder".
  reference: Nobody knew why the old ladder was left in our kitchen.
  rules: {words: 11, starts_with: Nobody, include: [ladder]}

- id: no_letter_e
  prompt: Write a sentence of 8 to 15 words that includes "dog" and never uses the letter e.
  reference: My dog runs down a long path to its pond.
  rules: {words: [8, 15], include: [dog], matches: '[^eE]+'}

- id: acrostic
  prompt: Write a five-word sentence whose words start with the letters P, L, A, N, T in that order.
  reference: People like a nice tune.
  rules: {words: 5, matches: '(?i)\W*p\S+ l\S+ a\S* n\S+ t\S+'}

- id: past_tense
  prompt: 'Put this in the past tense: She buys bread and goes home.'
  reference: She bought bread and went home.
  rules: {matches: '\W*She bought bread and went home\W*'}

- id: drop_vowels
  prompt: 'Remove every a, e, i, o and u, and keep the spaces: purple mountains beneath quiet skies'
  reference: prpl mntns bnth qt sks
  rules: {matches: '(?i)\W*prpl mntns bnth qt sks\W*'}

- id: drop_repeats
  prompt: 'Remove the repeats and keep the order: oak, elm, oak, ash, elm'
  reference: oak, elm, ash
  rules: {matches: '(?i)\W*oak, ?elm, ?ash\W*'}

- id: sort_by_last_letter
  prompt: 'Sort these alphabetically by their last letter: melon, kiwi, apricot, zebra, plum'
  reference: zebra, kiwi, plum, melon, apricot
  rules: {matches: '(?i)\W*zebra\W+kiwi\W+plum\W+melon\W+apricot\W*'}
