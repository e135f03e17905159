---
# Functions to write. `prompt` continues "Write a function".
- id: count_vowels
  prompt: >-
    `count_vowels(text)` that returns how many of the letters a, e, i, o, u are in text, in either case.
  function: count_vowels
  reference: |
    def count_vowels(text):
        return sum(c in "aeiou" for c in text.lower())
  cases:
    - {args: ["banana"], expect: 3}
    - {args: [""], expect: 0}
    - {args: ["rhythm"], expect: 0}
    - {args: ["EdUcAtIoN"], expect: 5}
    - {args: ["queue up"], expect: 5}

- id: sum_odd
  prompt: >-
    `sum_odd(numbers)` that returns the sum of the odd integers in a list, or 0 if there are none.
  function: sum_odd
  reference: |
    def sum_odd(numbers):
        return sum(n for n in numbers if n % 2)
  cases:
    - {args: [[1, 2, 3, 4]], expect: 4}
    - {args: [[]], expect: 0}
    - {args: [[2, 8]], expect: 0}
    - {args: [[-3, 7, 7, 10]], expect: 11}

- id: clamp
  prompt: >-
    `clamp(value, low, high)` that returns value limited to the range from low to high.
  function: clamp
  reference: |
    def clamp(value, low, high):
        return max(low, min(value, high))
  cases:
    - {args: [5, 0, 10], expect: 5}
    - {args: [-2, 1, 10], expect: 1}
    - {args: [14, 0, 10], expect: 10}
    - {args: [3, 3, 3], expect: 3}
    - {args: [-7, -9, -1], expect: -7}

- id: to_seconds
  prompt: >-
    `to_seconds(hours, minutes, seconds)` that returns the total number of seconds.
  function: to_seconds
  reference: |
    def to_seconds(hours, minutes, seconds):
        return hours * 3600 + minutes * 60 + seconds
  cases:
    - {args: [0, 0, 0], expect: 0}
    - {args: [1, 2, 3], expect: 3723}
    - {args: [0, 90, 5], expect: 5405}
    - {args: [25, 0, 59], expect: 90059}

- id: longer_than
  prompt: >-
    `longer_than(words, n)` that returns a list of the words with more than n characters, in order.
  function: longer_than
  reference: |
    def longer_than(words, n):
        return [word for word in words if len(word) > n]
  cases:
    - {args: [["tree", "a", "sky", "planet"], 3], expect: ["tree", "planet"]}
    - {args: [[], 1], expect: []}
    - {args: [["ab", "ab"], 1], expect: ["ab", "ab"]}
    - {args: [["ab"], 5], expect: []}

- id: spread
  prompt: >-
    `spread(numbers)` that returns the largest number of a list minus the smallest, or 0 for an empty list.
  function: spread
  reference: |
    def spread(numbers):
        return max(numbers) - min(numbers) if numbers else 0
  cases:
    - {args: [[4, 9, 2, 6]], expect: 7}
    - {args: [[]], expect: 0}
    - {args: [[7]], expect: 0}
    - {args: [[-5, -1, -3]], expect: 4}

- id: swap_keys
  prompt: >-
    `swap_keys(mapping)` that returns a dict with the keys and values swapped. Values are unique.
  function: swap_keys
  reference: |
    def swap_keys(mapping):
        return {value: key for key, value in mapping.items()}
  cases:
    - {args: [{"a": "x", "b": "z"}], expect: {"x": "a", "z": "b"}}
    - {args: [{}], expect: {}}
    - {args: [{"up": "down", "down": "left"}], expect: {"down": "up", "left": "down"}}

- id: dot_product
  prompt: >-
    `dot_product(a, b)` that returns the dot product of two lists of equal length, or 0 if they are empty.
  function: dot_product
  reference: |
    def dot_product(a, b):
        return sum(x * y for x, y in zip(a, b))
  cases:
    - {args: [[1, 2, 3], [4, 5, 6]], expect: 32}
    - {args: [[], []], expect: 0}
    - {args: [[-2, 3], [5, 1]], expect: -7}
    - {args: [[7], [3]], expect: 21}

- id: divisors
  prompt: >-
    `divisors(n)` that returns the ascending list of all divisors of a positive integer, including 1 and n.
  function: divisors
  reference: |
    def divisors(n):
        return [d for d in range(1, n + 1) if n % d == 0]
  cases:
    - {args: [1], expect: [1]}
    - {args: [12], expect: [1, 2, 3, 4, 6, 12]}
    - {args: [13], expect: [1, 13]}
    - {args: [49], expect: [1, 7, 49]}

- id: word_lengths
  prompt: >-
    `word_lengths(text)` that returns a list of the lengths of the whitespace-separated words in text.
  function: word_lengths
  reference: |
    def word_lengths(text):
        return [len(word) for word in text.split()]
  cases:
    - {args: ["we like tea"], expect: [2, 4, 3]}
    - {args: [""], expect: []}
    - {args: ["  two   gaps "], expect: [3, 4]}
    - {args: ["one"], expect: [3]}

- id: zero_negatives
  prompt: >-
    `zero_negatives(numbers)` that returns the list with each negative number replaced by 0.
  function: zero_negatives
  reference: |
    def zero_negatives(numbers):
        return [max(n, 0) for n in numbers]
  cases:
    - {args: [[3, -1, 0, -8, 1]], expect: [3, 0, 0, 0, 1]}
    - {args: [[]], expect: []}
    - {args: [[-2]], expect: [0]}
    - {args: [[5, 5]], expect: [5, 5]}

- id: count_above
  prompt: >-
    `count_above(numbers, limit)` that returns how many numbers in a list are greater than limit.
  function: count_above
  reference: |
    def count_above(numbers, limit):
        return sum(n > limit for n in numbers)
  cases:
    - {args: [[1, 5, 9, 9], 5], expect: 2}
    - {args: [[], 0], expect: 0}
    - {args: [[-3, -1, 0], -2], expect: 2}
    - {args: [[2, 2], 2], expect: 0}
    - {args: [[4, 6, 8], 1], expect: 3}

- id: sort_by_length
  prompt: >-
    `sort_by_length(words)` that returns a list of the words, shortest first. Ties keep their order.
  function: sort_by_length
  reference: |
    def sort_by_length(words):
        return sorted(words, key=len)
  cases:
    - {args: [["pear", "fig", "banana"]], expect: ["fig", "pear", "banana"]}
    - {args: [[]], expect: []}
    - {args: [["zz", "aa", "b"]], expect: ["b", "zz", "aa"]}
    - {args: [["no", "no", "a"]], expect: ["a", "no", "no"]}

- id: char_counts
  prompt: >-
    `char_counts(text)` that returns a dict of how often each character occurs in text. Case matters.
  function: char_counts
  reference: |
    def char_counts(text):
        return {c: text.count(c) for c in text}
  cases:
    - {args: ["hello"], expect: {"h": 1, "e": 1, "l": 2, "o": 1}}
    - {args: [""], expect: {}}
    - {args: ["Aa a"], expect: {"A": 1, "a": 2, " ": 1}}

- id: initials
  prompt: >-
    `initials(name)` that returns the first letter of each word in name, in upper case, joined with no separator.
  function: initials
  reference: |
    def initials(name):
        return "".join(word[0] for word in name.split()).upper()
  cases:
    - {args: ["grace brewster hopper"], expect: "GBH"}
    - {args: ["Plato"], expect: "P"}
    - {args: ["Ada king"], expect: "AK"}
    - {args: ["jo jo"], expect: "JJ"}

- id: running_total
  prompt: >-
    `running_total(numbers)` that returns the list of cumulative sums of a list. An empty list gives [].
  function: running_total
  reference: |
    def running_total(numbers):
        return [sum(numbers[:i + 1]) for i in range(len(numbers))]
  cases:
    - {args: [[1, 2, 3]], expect: [1, 3, 6]}
    - {args: [[]], expect: []}
    - {args: [[5]], expect: [5]}
    - {args: [[4, -4, 2, 2]], expect: [4, 0, 2, 4]}

- id: dedupe
  prompt: >-
    `dedupe(items)` that returns a list without repeats, keeping the first occurrence of each item in order.
  function: dedupe
  reference: |
    def dedupe(items):
        return list(dict.fromkeys(items))
  cases:
    - {args: [[3, 1, 3, 2, 1]], expect: [3, 1, 2]}
    - {args: [[]], expect: []}
    - {args: [["b", "a", "b"]], expect: ["b", "a"]}
    - {args: [[9, 9, 9]], expect: [9]}

- id: chunks
  prompt: >-
    `chunks(items, size)` that returns a list of consecutive sublists of that size. The last may be shorter. An empty
    list gives [].
  function: chunks
  reference: |
    def chunks(items, size):
        return [items[i:i + size] for i in range(0, len(items), size)]
  cases:
    - {args: [[1, 2, 3, 4, 5], 2], expect: [[1, 2], [3, 4], [5]]}
    - {args: [[], 3], expect: []}
    - {args: [[1, 2, 3], 3], expect: [[1, 2, 3]]}
    - {args: [[1, 2], 5], expect: [[1, 2]]}
    - {args: [[7, 8], 1], expect: [[7], [8]]}

- id: second_smallest
  prompt: >-
    `second_smallest(numbers)` that returns the second smallest distinct value in a list, or None if there is none.
  function: second_smallest
  reference: |
    def second_smallest(numbers):
        values = sorted(set(numbers))
        return values[1] if len(values) > 1 else None
  cases:
    - {args: [[4, 1, 3]], expect: 3}
    - {args: [[2, 2, 5, 9]], expect: 5}
    - {args: [[7, 7]], expect: null}
    - {args: [[]], expect: null}
    - {args: [[-1, -6]], expect: -1}
    - {args: [[3]], expect: null}

- id: rotate_right
  prompt: >-
    `rotate_right(items, k)` that returns the list rotated right by k >= 0 places. k may exceed the length, and the
    list may be empty.
  function: rotate_right
  reference: |
    def rotate_right(items, k):
        if not items:
            return []
        k %= len(items)
        return items[-k:] + items[:-k]
  cases:
    - {args: [[1, 2, 3, 4], 1], expect: [4, 1, 2, 3]}
    - {args: [[1, 2, 3], 0], expect: [1, 2, 3]}
    - {args: [[1, 2, 3], 5], expect: [2, 3, 1]}
    - {args: [[], 2], expect: []}
    - {args: [[1, 2], 2], expect: [1, 2]}

- id: mask
  prompt: >-
    `mask(text)` that replaces all but the last 4 characters with "*" and returns the result. Shorter text is
    unchanged.
  function: mask
  reference: |
    def mask(text):
        return "*" * (len(text) - 4) + text[-4:]
  cases:
    - {args: ["12345678"], expect: "****5678"}
    - {args: ["abcde"], expect: "*bcde"}
    - {args: ["abcd"], expect: "abcd"}
    - {args: ["ab"], expect: "ab"}
    - {args: [""], expect: ""}
    - {args: ["1111111"], expect: "***1111"}

- id: first_unique
  prompt: >-
    `first_unique(text)` that returns the first character that occurs only once in text, or None if there is none.
  function: first_unique
  reference: |
    def first_unique(text):
        return next((c for c in text if text.count(c) == 1), None)
  cases:
    - {args: ["swiss"], expect: "w"}
    - {args: ["abab"], expect: null}
    - {args: [""], expect: null}
    - {args: ["zebra"], expect: "z"}
    - {args: ["aabbc"], expect: "c"}

- id: count_differences
  prompt: >-
    `count_differences(a, b)` that returns at how many positions two strings of equal length differ.
  function: count_differences
  reference: |
    def count_differences(a, b):
        return sum(x != y for x, y in zip(a, b))
  cases:
    - {args: ["stone", "stove"], expect: 1}
    - {args: ["", ""], expect: 0}
    - {args: ["abc", "cab"], expect: 3}
    - {args: ["Aa", "aa"], expect: 1}

- id: keys_above
  prompt: >-
    `keys_above(scores, limit)` that returns a sorted list of the keys of a dict whose values exceed limit.
  function: keys_above
  reference: |
    def keys_above(scores, limit):
        return sorted(key for key, value in scores.items() if value > limit)
  cases:
    - {args: [{"z": 6, "b": 5, "a": 9}, 5], expect: ["a", "z"]}
    - {args: [{}, 0], expect: []}
    - {args: [{"k": -1, "m": -4}, -2], expect: ["k"]}

- id: row_maxima
  prompt: >-
    `row_maxima(rows)` that returns a list of the largest number in each row, skipping empty rows.
  function: row_maxima
  reference: |
    def row_maxima(rows):
        return [max(row) for row in rows if row]
  cases:
    - {args: [[[1, 5], [7, 2]]], expect: [5, 7]}
    - {args: [[]], expect: []}
    - {args: [[[], [-4, -2], [0]]], expect: [-2, 0]}

- id: add_counts
  prompt: >-
    `add_counts(a, b)` that merges two dicts into one and returns it, adding the values of keys that are in both.
  function: add_counts
  reference: |
    def add_counts(a, b):
        return {key: a.get(key, 0) + b.get(key, 0) for key in {**a, **b}}
  cases:
    - {args: [{"p": 1, "q": 2}, {"q": 5, "r": 3}], expect: {"p": 1, "q": 7, "r": 3}}
    - {args: [{}, {}], expect: {}}
    - {args: [{"p": 4}, {}], expect: {"p": 4}}
    - {args: [{"p": 2}, {"p": -2}], expect: {"p": 0}}

- id: snake_to_camel
  prompt: >-
    `snake_to_camel(name)` that returns a snake_case name in camelCase, so "max_line_width" gives "maxLineWidth".
  function: snake_to_camel
  reference: |
    def snake_to_camel(name):
        first, *rest = name.split("_")
        return first + "".join(word.capitalize() for word in rest)
  cases:
    - {args: ["user_id"], expect: "userId"}
    - {args: ["plain"], expect: "plain"}
    - {args: ["a_b_c"], expect: "aBC"}
    - {args: ["read_all_new_mail"], expect: "readAllNewMail"}

- id: digital_root
  prompt: >-
    `digital_root(n)` that sums the digits of an integer n >= 0 repeatedly until one digit is left, and returns it.
  function: digital_root
  reference: |
    def digital_root(n):
        while n > 9:
            n = sum(map(int, str(n)))
        return n
  cases:
    - {args: [0], expect: 0}
    - {args: [9], expect: 9}
    - {args: [10], expect: 1}
    - {args: [38], expect: 2}
    - {args: [99999], expect: 9}
    - {args: [199], expect: 1}

- id: extract_integers
  prompt: >-
    `extract_integers(text)` that returns each run of digits in text as an int, in a list. Any other character, also
    "-" or ".", only separates runs.
  function: extract_integers
  reference: |
    def extract_integers(text):
        import re
        return [int(run) for run in re.findall(r"\d+", text)]
  cases:
    - {args: ["a12b3"], expect: [12, 3]}
    - {args: ["none"], expect: []}
    - {args: ["-4 and 5.60"], expect: [4, 5, 60]}
    - {args: ["room 007"], expect: [7]}

- id: reverse_each_word
  prompt: >-
    `reverse_each_word(text)` that returns text with each word spelt backwards, in the same word order. Words are
    separated by single spaces.
  function: reverse_each_word
  reference: |
    def reverse_each_word(text):
        return " ".join(word[::-1] for word in text.split(" "))
  cases:
    - {args: ["good day"], expect: "doog yad"}
    - {args: [""], expect: ""}
    - {args: ["Abc"], expect: "cbA"}
    - {args: ["one two three"], expect: "eno owt eerht"}

- id: moving_sums
  prompt: >-
    `moving_sums(numbers, k)` that returns a list of the sums of every k consecutive numbers, or [] if there are fewer
    than k.
  function: moving_sums
  reference: |
    def moving_sums(numbers, k):
        return [sum(numbers[i:i + k]) for i in range(len(numbers) - k + 1)]
  cases:
    - {args: [[1, 2, 3, 4], 2], expect: [3, 5, 7]}
    - {args: [[1, 2], 3], expect: []}
    - {args: [[5, -1, 2], 3], expect: [6]}
    - {args: [[4, 6], 1], expect: [4, 6]}
    - {args: [[], 1], expect: []}

- id: column_name
  prompt: >-
    `column_name(n)` that returns the spreadsheet column name for n >= 1: 1 is "A", 27 is "AA".
  function: column_name
  reference: |
    def column_name(n):
        name = ""
        while n:
            n, rest = divmod(n - 1, 26)
            name = chr(65 + rest) + name
        return name
  cases:
    - {args: [1], expect: "A"}
    - {args: [26], expect: "Z"}
    - {args: [28], expect: "AB"}
    - {args: [52], expect: "AZ"}
    - {args: [702], expect: "ZZ"}
    - {args: [703], expect: "AAA"}

- id: ordinal
  prompt: >-
    `ordinal(n)` that returns an integer n >= 0 with its English ordinal suffix, such as "2nd" or "112th".
  function: ordinal
  reference: |
    def ordinal(n):
        if n % 100 in (11, 12, 13):
            return f"{n}th"
        return str(n) + {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")
  cases:
    - {args: [0], expect: "0th"}
    - {args: [1], expect: "1st"}
    - {args: [22], expect: "22nd"}
    - {args: [103], expect: "103rd"}
    - {args: [4], expect: "4th"}
    - {args: [11], expect: "11th"}
    - {args: [12], expect: "12th"}
    - {args: [213], expect: "213th"}
    - {args: [1011], expect: "1011th"}

- id: pack_runs
  prompt: >-
    `pack_runs(text)` that shortens each run of 3 or more equal letters to its length and the letter, so "aaaabb"
    gives "4abb".
  function: pack_runs
  reference: |
    def pack_runs(text):
        import re
        return re.sub(r"(.)\1{2,}", lambda m: f"{len(m[0])}{m[1]}", text)
  cases:
    - {args: [""], expect: ""}
    - {args: ["abb"], expect: "abb"}
    - {args: ["aaabaaa"], expect: "3ab3a"}
    - {args: ["xxxxxxxxxxxxy"], expect: "12xy"}
    - {args: ["aabbbcc"], expect: "aa3bcc"}

- id: is_ascending
  prompt: >-
    `is_ascending(numbers)` that returns whether no number in a list is smaller than the one before it.
  function: is_ascending
  reference: |
    def is_ascending(numbers):
        return numbers == sorted(numbers)
  cases:
    - {args: [[1, 2, 2, 5]], expect: true}
    - {args: [[]], expect: true}
    - {args: [[4]], expect: true}
    - {args: [[1, 3, 2]], expect: false}
    - {args: [[2, 1, 3]], expect: false}

- id: split_bill
  prompt: >-
    `split_bill(cents, people)` that returns a list of integer shares that add up to cents and differ by at most 1,
    larger shares last. cents may be negative.
  function: split_bill
  reference: |
    def split_bill(cents, people):
        share, extra = divmod(cents, people)
        return [share] * (people - extra) + [share + 1] * extra
  cases:
    - {args: [10, 3], expect: [3, 3, 4]}
    - {args: [9, 3], expect: [3, 3, 3]}
    - {args: [2, 4], expect: [0, 0, 1, 1]}
    - {args: [0, 2], expect: [0, 0]}
    - {args: [-7, 3], expect: [-3, -2, -2]}
    - {args: [5, 1], expect: [5]}

- id: squeeze_spaces
  prompt: >-
    `squeeze_spaces(text)` that returns text with each run of whitespace as one space, and none at the ends.
  function: squeeze_spaces
  reference: |
    def squeeze_spaces(text):
        return " ".join(text.split())
  cases:
    - {args: ["  a   b "], expect: "a b"}
    - {args: [""], expect: ""}
    - {args: ["one\ttwo\n three"], expect: "one two three"}
    - {args: ["   "], expect: ""}

- id: max_overlap
  prompt: >-
    `max_overlap(meetings)` that returns the most [start, end] meetings in progress at once, or 0 if there are none.
    One that ends at time t does not overlap one that starts at t.
  function: max_overlap
  reference: |
    def max_overlap(meetings):
        return max((sum(s <= t < e for s, e in meetings) for t, _ in meetings), default=0)
  cases:
    - {args: [[]], expect: 0}
    - {args: [[[1, 2], [2, 3]]], expect: 1}
    - {args: [[[1, 9], [2, 3], [4, 5]]], expect: 2}
    - {args: [[[5, 8], [1, 6], [4, 7], [8, 9]]], expect: 3}
    - {args: [[[1, 4], [1, 4]]], expect: 2}

- id: common_items
  prompt: >-
    `common_items(a, b)` that returns a sorted list of the distinct values found in both lists.
  function: common_items
  reference: |
    def common_items(a, b):
        return sorted(set(a) & set(b))
  cases:
    - {args: [[9, 1, 2, 9], [2, 9, 9, 5]], expect: [2, 9]}
    - {args: [[], [1]], expect: []}
    - {args: [[1, 2], [3]], expect: []}
    - {args: [[40, -3, 8], [8, 40, -3]], expect: [-3, 8, 40]}

- id: dense_ranks
  prompt: >-
    `dense_ranks(scores)` that returns a list with the rank of each score, in the original order. The highest has rank
    1, ties share a rank and no rank is skipped.
  function: dense_ranks
  reference: |
    def dense_ranks(scores):
        order = sorted(set(scores), reverse=True)
        return [order.index(score) + 1 for score in scores]
  cases:
    - {args: [[50, 80, 50, 20]], expect: [2, 1, 2, 3]}
    - {args: [[]], expect: []}
    - {args: [[7, 7]], expect: [1, 1]}
    - {args: [[1, 2, 3]], expect: [3, 2, 1]}
    - {args: [[9, 9, -1, 4]], expect: [1, 1, 3, 2]}

- id: flatten_keys
  prompt: >-
    `flatten_keys(data)` that returns a nested dict flattened, with keys joined by ".". An empty inner dict stays as a
    value.
  function: flatten_keys
  reference: |
    def flatten_keys(data):
        flat = {}
        for key, value in data.items():
            if isinstance(value, dict) and value:
                for inner, leaf in flatten_keys(value).items():
                    flat[f"{key}.{inner}"] = leaf
            else:
                flat[key] = value
        return flat
  cases:
    - {args: [{}], expect: {}}
    - {args: [{"a": 1, "b": {"c": 2}}], expect: {"a": 1, "b.c": 2}}
    - {args: [{"a": {"b": {"c": [1]}}}], expect: {"a.b.c": [1]}}
    - {args: [{"a": {}, "b": {"c": {}, "d": 0}}], expect: {"a": {}, "b.c": {}, "b.d": 0}}
