---
# Four classic functions. They are a suite of their own and part of `coding`.
- id: fibonacci
  prompt: >-
    `fibonacci(n)` that returns the nth Fibonacci number: 0 for n = 0, 1 for n = 1.
    Raise ValueError if n is negative. It must be fast for n = 90.
  function: fibonacci
  reference: |
    def fibonacci(n):
        if n < 0:
            raise ValueError("n is negative")
        a, b = 0, 1
        for _ in range(n):
            a, b = b, a + b
        return a
  cases:
    - {args: [-1], raises: ValueError}
    - {args: [0], expect: 0}
    - {args: [1], expect: 1}
    - {args: [2], expect: 1}
    - {args: [3], expect: 2}
    - {args: [4], expect: 3}
    - {args: [5], expect: 5}
    - {args: [6], expect: 8}
    - {args: [7], expect: 13}
    - {args: [8], expect: 21}
    - {args: [9], expect: 34}
    - {args: [10], expect: 55}
    - {args: [90], expect: 2880067194370816120}

- id: binary_search
  prompt: >-
    `binary_search(items, target)` that returns the index of target in a sorted list of distinct numbers,
    or -1 if it is absent or the list is empty.
  function: binary_search
  reference: |
    def binary_search(items, target):
        low, high = 0, len(items) - 1
        while low <= high:
            mid = (low + high) // 2
            if items[mid] == target:
                return mid
            if items[mid] < target:
                low = mid + 1
            else:
                high = mid - 1
        return -1
  cases:
    - {args: [[], 3], expect: -1}
    - {args: [[1, 3, 5, 7, 9], 4], expect: -1}
    - {args: [[1, 3, 5, 7, 9], 0], expect: -1}
    - {args: [[1, 3, 5, 7, 9], 10], expect: -1}
    - {args: [[1, 3, 5, 7, 9], 1], expect: 0}
    - {args: [[1, 3, 5, 7, 9], 3], expect: 1}
    - {args: [[1, 3, 5, 7, 9], 5], expect: 2}
    - {args: [[1, 3, 5, 7, 9], 9], expect: 4}
    - {args: [[-4, 2, 6, 8], 6], expect: 2}
    - {args: [[6], 6], expect: 0}

- id: is_palindrome
  prompt: >-
    `is_palindrome(text)` that returns True if text reads the same backwards, else False.
    Compare the characters exactly as they are. An empty string or a single character is a palindrome.
  function: is_palindrome
  reference: |
    def is_palindrome(text):
        return text == text[::-1]
  cases:
    - {args: [""], expect: true}
    - {args: [x], expect: true}
    - {args: [level], expect: true}
    - {args: [noon], expect: true}
    - {args: [step on no pets], expect: true}
    - {args: [ab], expect: false}
    - {args: [abca], expect: false}
    - {args: [Level], expect: false}
    - {args: [nurses run], expect: false}

- id: is_anagram
  prompt: >-
    `is_anagram(a, b)` that returns True if two strings are anagrams, else False.
    Ignore case, spaces and punctuation. Two empty strings are anagrams.
  function: is_anagram
  reference: |
    def is_anagram(a, b):
        return sorted(filter(str.isalnum, a.lower())) == sorted(filter(str.isalnum, b.lower()))
  cases:
    - {args: ["", ""], expect: true}
    - {args: ["", a], expect: false}
    - {args: [night, thing], expect: true}
    - {args: [Heart, EARTH], expect: true}
    - {args: [the eyes, they  see], expect: true}
    - {args: ["Voices rant on!", "conversation?"], expect: true}
    - {args: [aab, abb], expect: false}
    - {args: [stone, stones], expect: false}
