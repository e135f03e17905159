---
# Bugs to fix. `prompt` continues "Fix this function to".
- id: rectangle_area
  prompt: return the area of a rectangle
  code: |
    def rectangle_area(width, height):
        return width + height
  function: rectangle_area
  reference: |
    def rectangle_area(width, height):
        return width * height
  cases:
    - {args: [3, 4], expect: 12}
    - {args: [0, 5], expect: 0}
    - {args: [7, 1], expect: 7}
    - {args: [2, 9], expect: 18}

- id: is_even
  prompt: return True for even integers and False for odd ones
  code: |
    def is_even(n):
        return n % 2 == 1
  function: is_even
  reference: |
    def is_even(n):
        return n % 2 == 0
  cases:
    - {args: [0], expect: true}
    - {args: [1], expect: false}
    - {args: [8], expect: true}
    - {args: [-3], expect: false}
    - {args: [-6], expect: true}
    - {args: [15], expect: false}

- id: last_item
  prompt: return the last item of a non-empty list
  code: |
    def last_item(items):
        return items[len(items)]
  function: last_item
  reference: |
    def last_item(items):
        return items[-1]
  cases:
    - {args: [[1, 2, 3]], expect: 3}
    - {args: [["a"]], expect: "a"}
    - {args: [[9, 4]], expect: 4}
    - {args: [[5, 6, 7, 8]], expect: 8}

- id: product
  prompt: return the product of a list, or 1 if it is empty
  code: |
    def product(numbers):
        result = 0
        for n in numbers:
            result *= n
        return result
  function: product
  reference: |
    def product(numbers):
        result = 1
        for n in numbers:
            result *= n
        return result
  cases:
    - {args: [[2, 3, 4]], expect: 24}
    - {args: [[]], expect: 1}
    - {args: [[5, 0]], expect: 0}
    - {args: [[-2, 7]], expect: -14}

- id: sum_to
  prompt: return the sum of the integers from 1 to n inclusive
  code: |
    def sum_to(n):
        total = 0
        for i in range(1, n):
            total += i
        return total
  function: sum_to
  reference: |
    def sum_to(n):
        total = 0
        for i in range(1, n + 1):
            total += i
        return total
  cases:
    - {args: [1], expect: 1}
    - {args: [4], expect: 10}
    - {args: [10], expect: 55}
    - {args: [0], expect: 0}

- id: shout
  prompt: return text in upper case
  code: |
    def shout(text):
        return text.lower()
  function: shout
  reference: |
    def shout(text):
        return text.upper()
  cases:
    - {args: ["hey"], expect: "HEY"}
    - {args: [""], expect: ""}
    - {args: ["Go 4 it"], expect: "GO 4 IT"}

- id: midpoint
  prompt: return the average of two numbers
  code: |
    def midpoint(a, b):
        return a + b / 2
  function: midpoint
  reference: |
    def midpoint(a, b):
        return (a + b) / 2
  cases:
    - {args: [2, 4], expect: 3.0}
    - {args: [1, 2], expect: 1.5}
    - {args: [-6, 6], expect: 0.0}
    - {args: [10, 10], expect: 10.0}

- id: is_adult
  prompt: return True if age is 18 or more, else False
  code: |
    def is_adult(age):
        return age > 18
  function: is_adult
  reference: |
    def is_adult(age):
        return age >= 18
  cases:
    - {args: [17], expect: false}
    - {args: [18], expect: true}
    - {args: [19], expect: true}
    - {args: [0], expect: false}
    - {args: [70], expect: true}

- id: highest_first
  prompt: return the scores sorted from highest to lowest
  code: |
    def highest_first(scores):
        return sorted(scores)
  function: highest_first
  reference: |
    def highest_first(scores):
        return sorted(scores, reverse=True)
  cases:
    - {args: [[2, 9, 4]], expect: [9, 4, 2]}
    - {args: [[]], expect: []}
    - {args: [[1, 1, 3]], expect: [3, 1, 1]}
    - {args: [[-5, 0]], expect: [0, -5]}

- id: label
  prompt: >-
    return a string such as "pens: 3", where count is an int
  code: |
    def label(name, count):
        return name + ": " + count
  function: label
  reference: |
    def label(name, count):
        return name + ": " + str(count)
  cases:
    - {args: ["pens", 3], expect: "pens: 3"}
    - {args: ["ink", 0], expect: "ink: 0"}
    - {args: ["cups", 120], expect: "cups: 120"}

- id: total_length
  prompt: return the total number of characters in a list of words
  code: |
    def total_length(words):
        total = 0
        for word in words:
            total = len(word)
        return total
  function: total_length
  reference: |
    def total_length(words):
        total = 0
        for word in words:
            total += len(word)
        return total
  cases:
    - {args: [["ab", "cde"]], expect: 5}
    - {args: [[]], expect: 0}
    - {args: [["four"]], expect: 4}
    - {args: [["a", "b", ""]], expect: 2}

- id: stock
  prompt: return the count of item in a dict, or 0 if it is missing
  code: |
    def stock(counts, item):
        return counts[item]
  function: stock
  reference: |
    def stock(counts, item):
        return counts.get(item, 0)
  cases:
    - {args: [{"nut": 4}, "nut"], expect: 4}
    - {args: [{"nut": 4}, "bolt"], expect: 0}
    - {args: [{}, "nut"], expect: 0}
    - {args: [{"a": 1, "b": 7}, "b"], expect: 7}

- id: largest
  prompt: return the largest number of a non-empty list, also when all are negative
  code: |
    def largest(numbers):
        best = 0
        for n in numbers:
            if n > best:
                best = n
        return best
  function: largest
  reference: |
    def largest(numbers):
        best = numbers[0]
        for n in numbers:
            if n > best:
                best = n
        return best
  cases:
    - {args: [[3, 8, 2]], expect: 8}
    - {args: [[-4, -2, -9]], expect: -2}
    - {args: [[-7]], expect: -7}
    - {args: [[9, 1]], expect: 9}

- id: has_negative
  prompt: return True if any number in the list is negative, else False
  code: |
    def has_negative(numbers):
        for n in numbers:
            if n < 0:
                return True
            return False
  function: has_negative
  reference: |
    def has_negative(numbers):
        for n in numbers:
            if n < 0:
                return True
        return False
  cases:
    - {args: [[1, -2]], expect: true}
    - {args: [[]], expect: false}
    - {args: [[0, 3]], expect: false}
    - {args: [[-1]], expect: true}
    - {args: [[4, 5, -6, 7]], expect: true}

- id: power_of_two
  prompt: return 2 to the power of n, for n >= 0
  code: |
    def power_of_two(n):
        if n == 0:
            return 0
        return 2 * power_of_two(n - 1)
  function: power_of_two
  reference: |
    def power_of_two(n):
        if n == 0:
            return 1
        return 2 * power_of_two(n - 1)
  cases:
    - {args: [0], expect: 1}
    - {args: [1], expect: 2}
    - {args: [5], expect: 32}
    - {args: [10], expect: 1024}

- id: is_weekend
  prompt: return True only for "Sat" and "Sun", else False
  code: |
    def is_weekend(day):
        return day == "Sat" or "Sun"
  function: is_weekend
  reference: |
    def is_weekend(day):
        return day == "Sat" or day == "Sun"
  cases:
    - {args: ["Sat"], expect: true}
    - {args: ["Sun"], expect: true}
    - {args: ["Mon"], expect: false}
    - {args: ["S"], expect: false}
    - {args: ["Fri"], expect: false}

- id: tally
  prompt: return a dict of how often each word occurs in a list
  code: |
    def tally(words):
        counts = {}
        for word in words:
            counts[word] = counts[word] + 1
        return counts
  function: tally
  reference: |
    def tally(words):
        counts = {}
        for word in words:
            counts[word] = counts.get(word, 0) + 1
        return counts
  cases:
    - {args: [["a", "b", "a"]], expect: {"a": 2, "b": 1}}
    - {args: [[]], expect: {}}
    - {args: [["x", "x", "x"]], expect: {"x": 3}}

- id: gaps
  prompt: return each number minus the one before it, so [1, 4, 9] gives [3, 5]
  code: |
    def gaps(numbers):
        return [numbers[i + 1] - numbers[i] for i in range(len(numbers))]
  function: gaps
  reference: |
    def gaps(numbers):
        return [numbers[i + 1] - numbers[i] for i in range(len(numbers) - 1)]
  cases:
    - {args: [[2, 7, 8]], expect: [5, 1]}
    - {args: [[]], expect: []}
    - {args: [[5]], expect: []}
    - {args: [[9, 3, 3, 10]], expect: [-6, 0, 7]}

- id: extension
  prompt: return what follows the last dot in a file name, or "" if there is no dot
  code: |
    def extension(name):
        return name.split(".")[1]
  function: extension
  reference: |
    def extension(name):
        return name.split(".")[-1] if "." in name else ""
  cases:
    - {args: ["a.txt"], expect: "txt"}
    - {args: ["b.tar.gz"], expect: "gz"}
    - {args: ["README"], expect: ""}
    - {args: ["end."], expect: ""}
    - {args: ["v1.2.3.zip"], expect: "zip"}

- id: drop_zeros
  prompt: return the list without any zeros, also when they are adjacent
  code: |
    def drop_zeros(numbers):
        for n in numbers:
            if n == 0:
                numbers.remove(n)
        return numbers
  function: drop_zeros
  reference: |
    def drop_zeros(numbers):
        return [n for n in numbers if n != 0]
  cases:
    - {args: [[1, 0, 2]], expect: [1, 2]}
    - {args: [[0, 0, 3]], expect: [3]}
    - {args: [[]], expect: []}
    - {args: [[0, 0, 0, 0]], expect: []}
    - {args: [[-1, 4]], expect: [-1, 4]}

- id: pages
  prompt: return how many pages the items need, counting a partly filled page
  code: |
    def pages(items, per_page):
        return items // per_page
  function: pages
  reference: |
    def pages(items, per_page):
        return (items + per_page - 1) // per_page
  cases:
    - {args: [10, 5], expect: 2}
    - {args: [11, 5], expect: 3}
    - {args: [0, 5], expect: 0}
    - {args: [1, 9], expect: 1}
    - {args: [7, 1], expect: 7}

- id: size_name
  prompt: return "large" from 100 up, "medium" from 10 to 99, else "small"
  code: |
    def size_name(n):
        if n >= 10:
            return "medium"
        if n >= 100:
            return "large"
        return "small"
  function: size_name
  reference: |
    def size_name(n):
        if n >= 100:
            return "large"
        if n >= 10:
            return "medium"
        return "small"
  cases:
    - {args: [9], expect: "small"}
    - {args: [10], expect: "medium"}
    - {args: [99], expect: "medium"}
    - {args: [100], expect: "large"}
    - {args: [5000], expect: "large"}
    - {args: [-1], expect: "small"}

- id: unique_words
  prompt: return the number of different words in text, ignoring case
  code: |
    def unique_words(text):
        return len(set(text.split()))
  function: unique_words
  reference: |
    def unique_words(text):
        return len(set(text.lower().split()))
  cases:
    - {args: ["The cat the DOG dog"], expect: 3}
    - {args: [""], expect: 0}
    - {args: ["a b c"], expect: 3}
    - {args: ["Go go GO"], expect: 1}

- id: identity
  prompt: return the n by n identity matrix as a list of lists
  code: |
    def identity(n):
        rows = [[0] * n] * n
        for i in range(n):
            rows[i][i] = 1
        return rows
  function: identity
  reference: |
    def identity(n):
        rows = [[0] * n for _ in range(n)]
        for i in range(n):
            rows[i][i] = 1
        return rows
  cases:
    - {args: [1], expect: [[1]]}
    - {args: [2], expect: [[1, 0], [0, 1]]}
    - {args: [3], expect: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}
    - {args: [0], expect: []}

- id: tail
  prompt: return the last n items of a list (all if there are fewer), for any n >= 0
  code: |
    def tail(items, n):
        return items[-n:]
  function: tail
  reference: |
    def tail(items, n):
        return items[-n:] if n else []
  cases:
    - {args: [[1, 2, 3], 2], expect: [2, 3]}
    - {args: [[1, 2, 3], 0], expect: []}
    - {args: [[1, 2, 3], 5], expect: [1, 2, 3]}
    - {args: [[1, 2, 3], 4], expect: [1, 2, 3]}
    - {args: [[], 1], expect: []}
    - {args: [[4, 5], 1], expect: [5]}

- id: drop_txt
  prompt: return name with one final ".txt" removed, if it has one
  code: |
    def drop_txt(name):
        return name.rstrip(".txt")
  function: drop_txt
  reference: |
    def drop_txt(name):
        return name[:-4] if name.endswith(".txt") else name
  cases:
    - {args: ["notes.txt"], expect: "notes"}
    - {args: ["text.txt"], expect: "text"}
    - {args: ["start"], expect: "start"}
    - {args: ["a.txt.txt"], expect: "a.txt"}
    - {args: ["a.txt.bak"], expect: "a.txt.bak"}

- id: longest_streak
  prompt: return the length of the longest run of equal neighbours, or 0 for an empty list
  code: |
    def longest_streak(items):
        best = run = 0
        for i, item in enumerate(items):
            run = run + 1 if item == items[i - 1] else 0
            best = max(best, run)
        return best
  function: longest_streak
  reference: |
    def longest_streak(items):
        best = run = 0
        for i, item in enumerate(items):
            run = run + 1 if i and item == items[i - 1] else 1
            best = max(best, run)
        return best
  cases:
    - {args: [[]], expect: 0}
    - {args: [[1]], expect: 1}
    - {args: [[1, 2, 2, 2, 3]], expect: 3}
    - {args: [[5, 5, 1, 5]], expect: 2}
    - {args: [[1, 2, 3]], expect: 1}
    - {args: [[1, 2, 2]], expect: 2}
    - {args: [[1, 1, 2]], expect: 2}

- id: leaderboard
  prompt: >-
    take a dict of name to score and return a list of the names, highest score first, with ties in alphabetical order
  code: |
    def leaderboard(scores):
        return sorted(scores, key=lambda name: (scores[name], name), reverse=True)
  function: leaderboard
  reference: |
    def leaderboard(scores):
        return sorted(scores, key=lambda name: (-scores[name], name))
  cases:
    - {args: [{"bo": 2, "al": 2, "cy": 5}], expect: ["cy", "al", "bo"]}
    - {args: [{}], expect: []}
    - {args: [{"al": 1, "bo": 3}], expect: ["bo", "al"]}
    - {args: [{"al": 0, "cy": 0, "bo": 0}], expect: ["al", "bo", "cy"]}

- id: round_half_away
  prompt: return the nearest int, with halves rounded away from zero
  code: |
    def round_half_away(x):
        return int(x + 0.5)
  function: round_half_away
  reference: |
    def round_half_away(x):
        return int(x + 0.5 if x > 0 else x - 0.5)
  cases:
    - {args: [2.5], expect: 3}
    - {args: [2.4], expect: 2}
    - {args: [-2.5], expect: -3}
    - {args: [-2.4], expect: -2}
    - {args: [-0.7], expect: -1}
    - {args: [0], expect: 0}
    - {args: [0.5], expect: 1}
    - {args: [-3], expect: -3}

- id: merge_spans
  prompt: return the [start, end] spans in order, merging those that overlap or share an end point
  code: |
    def merge_spans(spans):
        merged = []
        for start, end in sorted(spans):
            if merged and start < merged[-1][1]:
                merged[-1][1] = end
            else:
                merged.append([start, end])
        return merged
  function: merge_spans
  reference: |
    def merge_spans(spans):
        merged = []
        for start, end in sorted(spans):
            if merged and start <= merged[-1][1]:
                merged[-1][1] = max(end, merged[-1][1])
            else:
                merged.append([start, end])
        return merged
  cases:
    - {args: [[]], expect: []}
    - {args: [[[5, 7], [1, 3], [2, 4]]], expect: [[1, 4], [5, 7]]}
    - {args: [[[1, 9], [2, 3]]], expect: [[1, 9]]}
    - {args: [[[1, 2], [2, 3]]], expect: [[1, 3]]}
    - {args: [[[1, 2], [4, 6], [5, 8], [6, 7]]], expect: [[1, 2], [4, 8]]}
