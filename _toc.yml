format: jb-book
root: book/index
parts:
  - caption: Primers
    chapters:
      - file: book/qubits
      - file: book/bert
  - caption: I. Learning
    chapters:
      - file: book/contextual-models
      - file: book/hexagon
      - file: book/inequality
      - file: book/exact-test
      - file: book/game
      - file: book/bias
      - file: book/quantum-classical
      - file: book/rematch
      - file: book/laws
  - caption: II. Language
    chapters:
      - file: book/gluing
      - file: book/fractions
      - file: book/cbd
      - file: book/nouns
      - file: book/instances
      - file: book/predictors
      - file: book/controls
  - caption: III. Together
    chapters:
      - file: book/three-notions
      - file: book/reproduction
  - caption: Back matter
    chapters:
      - file: book/back/teaching
      - file: book/back/glossary
      - file: book/back/bibliography
  - caption: Manual
    chapters:
      - file: book/manual/install
      - file: book/manual/commands
      - file: book/manual/formats
      - file: book/manual/limits
      - file: book/manual/scale
      - file: book/manual/speed
      - file: book/manual/api
      - file: book/manual/contributing
