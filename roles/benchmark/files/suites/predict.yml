---
# Programs whose output is asked for.
- id: add_variables
  code: |
    a = 12
    b = 7
    print(a + b)
  output: "19"

- id: string_length
  code: |
    word = "planet"
    print(len(word))
  output: "6"

- id: list_index
  code: |
    colors = ["red", "green", "blue", "pink", "gray"]
    print(colors[2])
  output: "blue"

- id: upper_case
  code: |
    word = "river"
    print(word.upper())
  output: "RIVER"

- id: dict_lookup
  code: |
    ages = {"ann": 31, "bob": 45, "cy": 28}
    print(ages["bob"] + 1)
  output: "46"

- id: call_function
  code: |
    def square(n):
        return n * n
    print(square(9))
  output: "81"

- id: concatenate
  code: |
    first = "sun"
    second = "flower"
    print(first + second)
  output: "sunflower"

- id: sum_list
  code: |
    numbers = [10, 20, 5]
    print(sum(numbers))
  output: "35"

- id: sort_list
  code: |
    numbers = [8, 3, 5]
    print(sorted(numbers))
  output: "[3, 5, 8]"

- id: append_item
  code: |
    items = [4, 6]
    items.append(9)
    print(items)
  output: "[4, 6, 9]"

- id: reassign
  code: |
    x = 6
    x = x * 7
    print(x)
  output: "42"

- id: replace_text
  code: |
    text = "good morning"
    print(text.replace("morning", "night"))
  output: "good night"

- id: slice_text
  code: |
    text = "keyboard"
    print(text[1:4])
  output: "eyb"

- id: floor_and_rest
  code: |
    print(23 // 5, 23 % 5)
  output: "4 3"

- id: loop_total
  code: |
    total = 0
    for i in range(1, 6):
        total += i
    print(total)
  output: "15"

- id: filter_squares
  code: |
    print([n * n for n in range(6) if n % 2 == 1])
  output: "[1, 9, 25]"

- id: repeat_digits
  code: |
    x = "12"
    print(x * 2 + "3")
  output: "12123"

- id: shared_list
  code: |
    a = [1, 2]
    b = a
    b.append(5)
    print(a)
  output: "[1, 2, 5]"

- id: range_step
  code: |
    print(list(range(2, 12, 3)))
  output: "[2, 5, 8, 11]"

- id: join_reversed
  code: |
    words = "one two three".split()
    print("-".join(reversed(words)))
  output: "three-two-one"

- id: default_argument
  code: |
    def scale(n, factor=3):
        return n * factor
    print(scale(4) + scale(5, 2))
  output: "22"

- id: while_doubling
  code: |
    n = 3
    while n < 40:
        n *= 2
    print(n)
  output: "48"

- id: mutable_default
  code: |
    def add(item, box=[]):
        box.append(item)
        return len(box)
    print(add(7), add(8, []), add(9))
  output: "1 1 2"

- id: late_binding
  code: |
    steps = [lambda x: x + i for i in range(1, 4)]
    print([step(10) for step in steps])
  output: "[13, 13, 13]"

- id: spent_iterator
  code: |
    numbers = iter([3, 5, 7, 9])
    found = 5 in numbers
    print(sum(numbers), sum(numbers))
  output: "16 0"

- id: negative_division
  code: |
    print(-17 // 5, -17 % 5, int(-17 / 5))
  output: "-4 3 -3"

- id: shallow_copy
  code: |
    a = [[1], [2]]
    b = a[:]
    b[0] += [3]
    b[1] = b[1] + [4]
    print(a)
  output: "[[1, 3], [2]]"

- id: remove_while_looping
  code: |
    items = [2, 4, 6, 7, 8, 10]
    for n in items:
        if n % 2 == 0:
            items.remove(n)
    print(items)
  output: "[4, 7, 10]"

- id: sort_digit_strings
  code: |
    print(*sorted(["9", "100", "25", "3"])[1:])
  output: "25 3 9"

- id: swap_in_loop
  code: |
    a, b = 2, 5
    for _ in range(3):
        a, b = b - a, a * 2
    print(a, b)
  output: "5 2"
