"""A second reading of a side, in which every symbol is a number and an index is a number too.

It has what the claim language lacks: rounded decimals, factorials, angles, integrals, sums between any limits
and probabilities. `grammar` reads it, with `dots` and `events`, and `translating` says what it can of it in
the claim language. Besides `name`, `number`, `add`, `neg`, `div` and a `mul` of any length, its terms hold:

| Operator | Arguments | Value |
|---|---|---|
| `decimal` | | The number, and the unit of its last digit |
| `infinity` | | |
| `pow` | The base and the exponent | |
| `call` | Those of a known function | Its name |
| `unknown` | The indices and arguments of a symbol | All the rest of its name |
| `sum`, `prod`, `integral` | The body and its two limits, if they are written | The bound letter |
| `at` | The body and a point | The bound letter |
| `derivative` | The function and the variable | |
| `chance` | An event, and the one that is given | The name of the measure |
| `and`, `or`, `not` | Events | |
| `event` | | Its text, and the letters in it |
"""
