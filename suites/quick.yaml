name: quick
description: Five short tests, to try a model or the app in about a minute.

scoring_rubric:
  fail: 0-1
  pass: 2-3
  exceptional: 4-5

tests:
  - id: capital
    name: A capital city
    category: Knowledge
    difficulty: easy
    prompt: What is the capital of France? Answer in one sentence.
    criteria:
      - {text: Names Paris as the capital of France, critical: true}
      - Exactly 1 sentence
      - Makes no false statement

  - id: pencils
    name: Boxes of pencils
    category: Mathematics
    difficulty: easy
    prompt: A box holds 12 pencils. How many pencils are in 4 boxes? Show the calculation briefly.
    criteria:
      - {text: Gives 48 pencils as the answer, critical: true}
      - Shows the calculation 12 * 4 = 48, or adds 12 four times

  - id: haiku
    name: A haiku about rain
    category: Creative writing
    difficulty: medium
    prompt: Write a haiku about rain. Give only its three lines.
    criteria:
      - {text: Exactly 3 lines, constraint: true}
      - Is about rain or a storm

  - id: function
    name: A small function
    category: Code
    difficulty: easy
    prompt: Write a Python function is_even(n) that returns True when n is even. Give only the code.
    criteria:
      - Code is syntactically correct Python
      - Defines is_even, which returns True for even numbers and False for odd ones

  - id: memory
    name: Remembering a name
    category: Conversation
    difficulty: medium
    turns:
      - prompt: My cat is called Biscuit. Suggest one toy for her, in one sentence.
        criteria:
          - Suggests a toy that suits a cat
          - At most 40 words
      - prompt: What is my cat called?
        criteria:
          - Says that the cat is called Biscuit
