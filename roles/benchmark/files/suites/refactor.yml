---
# Code to rewrite. `prompt` continues "rewrite this" and states what `forbid` enforces.
- id: total
  prompt: to use sum() instead of a for statement
  code: |
    def total(numbers):
        result = 0
        for n in numbers:
            result += n
        return result
  function: total
  forbid: [For, While]
  reference: |
    def total(numbers):
        return sum(numbers)
  cases:
    - {args: [[1, 2, 3]], expect: 6}
    - {args: [[]], expect: 0}
    - {args: [[-4, 4, 9]], expect: 9}
    - {args: [[2, 2]], expect: 4}

- id: doubled
  prompt: to use a list comprehension instead of a for statement
  code: |
    def doubled(numbers):
        result = []
        for n in numbers:
            result.append(n * 2)
        return result
  function: doubled
  forbid: [For, While]
  reference: |
    def doubled(numbers):
        return [n * 2 for n in numbers]
  cases:
    - {args: [[1, 2, 3]], expect: [2, 4, 6]}
    - {args: [[]], expect: []}
    - {args: [[-4, 0, -4]], expect: [-8, 0, -8]}

- id: in_range
  prompt: function so that it has one return and no if
  code: |
    def in_range(n):
        if n >= 1:
            if n <= 10:
                return True
        return False
  function: in_range
  forbid: [If, IfExp]
  reference: |
    def in_range(n):
        return 1 <= n <= 10
  cases:
    - {args: [0], expect: false}
    - {args: [1], expect: true}
    - {args: [5], expect: true}
    - {args: [10], expect: true}
    - {args: [11], expect: false}

- id: backwards
  prompt: to use slicing instead of a for statement
  code: |
    def backwards(text):
        result = ""
        for c in text:
            result = c + result
        return result
  function: backwards
  forbid: [For, While]
  reference: |
    def backwards(text):
        return text[::-1]
  cases:
    - {args: ["abc"], expect: "cba"}
    - {args: [""], expect: ""}
    - {args: ["Top spot!"], expect: "!tops poT"}

- id: distance
  prompt: to use abs() and no if
  code: |
    def distance(a, b):
        if a > b:
            return a - b
        return b - a
  function: distance
  forbid: [If, IfExp]
  reference: |
    def distance(a, b):
        return abs(a - b)
  cases:
    - {args: [7, 2], expect: 5}
    - {args: [2, 7], expect: 5}
    - {args: [3, 3], expect: 0}
    - {args: [-4, 5], expect: 9}

- id: all_positive
  prompt: to use all() instead of a for statement
  code: |
    def all_positive(numbers):
        for n in numbers:
            if n <= 0:
                return False
        return True
  function: all_positive
  forbid: [For, While]
  reference: |
    def all_positive(numbers):
        return all(n > 0 for n in numbers)
  cases:
    - {args: [[1, 2]], expect: true}
    - {args: [[]], expect: true}
    - {args: [[3, 0]], expect: false}
    - {args: [[-1, 5]], expect: false}
    - {args: [[4, 4, -2]], expect: false}

- id: countdown
  prompt: to use a for loop or range() instead of while
  code: |
    def countdown(n):
        result = []
        while n > 0:
            result.append(n)
            n -= 2
        return result
  function: countdown
  forbid: [While]
  reference: |
    def countdown(n):
        return list(range(n, 0, -2))
  cases:
    - {args: [5], expect: [5, 3, 1]}
    - {args: [6], expect: [6, 4, 2]}
    - {args: [0], expect: []}
    - {args: [1], expect: [1]}
    - {args: [-3], expect: []}

- id: triple_power
  prompt: without recursion (n is never negative)
  code: |
    def triple_power(n):
        if n == 0:
            return 2
        return 3 * triple_power(n - 1)
  function: triple_power
  forbid: [recursion]
  reference: |
    def triple_power(n):
        return 2 * 3 ** n
  cases:
    - {args: [0], expect: 2}
    - {args: [1], expect: 6}
    - {args: [2], expect: 18}
    - {args: [6], expect: 1458}

- id: points
  prompt: to use a dict lookup and no if
  code: |
    def points(medal):
        if medal == "gold":
            return 5
        if medal == "silver":
            return 3
        return 1
  function: points
  forbid: [If, IfExp]
  reference: |
    def points(medal):
        return {"gold": 5, "silver": 3}.get(medal, 1)
  cases:
    - {args: ["gold"], expect: 5}
    - {args: ["silver"], expect: 3}
    - {args: ["bronze"], expect: 1}
    - {args: [""], expect: 1}

- id: dashed
  prompt: to use join() instead of a for statement
  code: |
    def dashed(numbers):
        text = ""
        for n in numbers:
            text += str(n) + "-"
        return text[:-1]
  function: dashed
  forbid: [For, While]
  reference: |
    def dashed(numbers):
        return "-".join(map(str, numbers))
  cases:
    - {args: [[1, 2, 3]], expect: "1-2-3"}
    - {args: [[]], expect: ""}
    - {args: [[40]], expect: "40"}
    - {args: [[-1, -2]], expect: "-1--2"}

- id: pair_sums
  prompt: to use zip() instead of range()
  code: |
    def pair_sums(a, b):
        result = []
        for i in range(min(len(a), len(b))):
            result.append(a[i] + b[i])
        return result
  function: pair_sums
  forbid: [range]
  reference: |
    def pair_sums(a, b):
        return [x + y for x, y in zip(a, b)]
  cases:
    - {args: [[1, 2], [10, 20]], expect: [11, 22]}
    - {args: [[], [1]], expect: []}
    - {args: [[1, 2, 3], [5]], expect: [6]}
    - {args: [[4], [1, 9]], expect: [5]}

- id: ratio
  prompt: without try and except (a and b are numbers)
  code: |
    def ratio(a, b):
        try:
            return a // b
        except ZeroDivisionError:
            return -1
  function: ratio
  forbid: [Try]
  reference: |
    def ratio(a, b):
        return a // b if b else -1
  cases:
    - {args: [7, 2], expect: 3}
    - {args: [5, 0], expect: -1}
    - {args: [0, 3], expect: 0}
    - {args: [-7, 2], expect: -4}
    - {args: [9, -3], expect: -3}

- id: longest
  prompt: to use max() instead of a for statement
  code: |
    def longest(words):
        best = ""
        for word in words:
            if len(word) >= len(best):
                best = word
        return best
  function: longest
  forbid: [For, While]
  reference: |
    def longest(words):
        return max(reversed(words), key=len, default="")
  cases:
    - {args: [["a", "ccc", "bb"]], expect: "ccc"}
    - {args: [[]], expect: ""}
    - {args: [["zz", "aa"]], expect: "aa"}
    - {args: [["aa", "zz", "b"]], expect: "zz"}

- id: bits
  prompt: without a loop statement or recursion (n is never negative)
  code: |
    def bits(n):
        text = ""
        while n > 0:
            text += str(n % 2)
            n //= 2
        return text
  function: bits
  forbid: [For, While, recursion]
  reference: |
    def bits(n):
        return f"{n:b}"[::-1] if n else ""
  cases:
    - {args: [0], expect: ""}
    - {args: [1], expect: "1"}
    - {args: [6], expect: "011"}
    - {args: [11], expect: "1101"}
    - {args: [16], expect: "00001"}

- id: trail
  prompt: without recursion
  code: |
    def trail(n):
        if n <= 0:
            return []
        return [n] + trail(n // 2) + [-n]
  function: trail
  forbid: [recursion]
  reference: |
    def trail(n):
        halves = []
        while n > 0:
            halves.append(n)
            n //= 2
        return halves + [-h for h in reversed(halves)]
  cases:
    - {args: [0], expect: []}
    - {args: [1], expect: [1, -1]}
    - {args: [5], expect: [5, 2, 1, -1, -2, -5]}
    - {args: [12], expect: [12, 6, 3, 1, -1, -3, -6, -12]}
    - {args: [-3], expect: []}
