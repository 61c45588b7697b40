"""Random Java expressions that javac accepts, with as few brackets as precedence allows."""

import random
import struct

ASSIGNMENT, CONDITIONAL, UNARY, PRIMARY = 0, 1, 13, 14
PRECEDENCE = {
    "||": 3, "&&": 4, "|": 5, "^": 6, "&": 7, "==": 8, "!=": 8, "<": 9, ">": 9, "<=": 9, ">=": 9,
    "<<": 10, ">>": 10, ">>>": 10, "+": 11, "-": 11, "*": 12, "/": 12, "%": 12,
}

# Signature, Java type, name, first value.
LOCALS = [
    ("Z", "boolean", "z", "true"),
    ("B", "byte", "b", "-100"),
    ("S", "short", "s", "30_000"),
    ("C", "char", "c", "'\\ufff0'"),
    ("I", "int", "i", "19_999_999"),
    ("J", "long", "j", "-0x123456789abcL"),
    ("F", "float", "f", "0.1f"),
    ("D", "double", "d", "-2.5e-3"),
    ("Ljava/lang/String;", "String", "text", '"t\\u00e9xt"'),
    ("Ljava/lang/Boolean;", "Boolean", "boxedZ", "false"),
    ("Ljava/lang/Integer;", "Integer", "boxedI", "1000"),
    ("Ljava/lang/Character;", "Character", "boxedC", "'q'"),
    ("Ljava/lang/Long;", "Long", "boxedJ", "-7L"),
    ("Ljava/lang/Double;", "Double", "boxedD", "0.5"),
    ("[B", "byte[]", "bytes", "new byte[] {1, -2, 127, -128}"),
    ("[J", "long[]", "longs", "new long[] {0, -1, 1L << 40, 'x'}"),
]

# What lambdas capture, in the same form.
CAPTURED = [
    ("I", "int", "limit", "20"),
    ("D", "double", "rate", "1.5"),
    ("Ljava/lang/String;", "String", "prefix", '"a"'),
    ("Ljava/util/List;", "List<Order>", "orders",
     'List.of(new Order("bob", 10, "tea"), new Order("ann", 30, "pie", "jam"), new Order("ann", 25, "egg"))'),
]

# An "int" is anything that promotes to int, a "long" anything integral, and a "double" any number.
VARIABLES = {"int": ["b", "s", "c", "i"], "long": ["j"], "double": ["f", "d"], "boolean": ["z"], "String": ["text"]}
BOXES = {"int": ["boxedI", "boxedC"], "long": ["boxedJ"], "double": ["boxedD"], "boolean": ["boxedZ"], "String": []}
CASTS = {"int": ["byte", "short", "char", "int"], "long": ["long"], "double": ["float", "double"]}
NARROWER = {"long": "int", "double": "long"}

# For a real JVM. {NAME} is an expression of that category.
CALLS = {
    "int": ["Math.abs({int})", "Math.max({int}, {int})", "Integer.bitCount({int})", "({String}).length()",
            "new int[] {{{int}, {int}}}[1]", "count({any}, {any})", "count()", "new Cell({int}).value",
            "field += {int}", "({String}).indexOf({String})", "(int) Arrays.asList({int}).get(0)", "this.field++",
            "new char[{int} & 3].length"],
    "long": ["Math.min({long}, {long})", "total({long}, {int})", "Long.valueOf({long})", "Math.round({double})",
             "Subject.shared ^= {long}"],
    "double": ["Math.abs({double})", "Math.max({double}, {long})", "new Double[] {{(double) {double}}}[0]"],
    "boolean": ["(Object) {any} instanceof Number", "({String}).equals({any})", "({String}).contains({String})",
                "Objects.equals({any}, {any})"],
    "String": ["kind({any})", "loose({any})", "pair({double}, {double})", "String.valueOf({any})",
               "new StringBuilder().append({any}).append({any}).toString()", 'String.format("%s|%s", {any}, {any})',
               "({String}).trim()", "kind({boolean} ? {any} : {any})", '"" + new Cell({int})'],
}

Expression = tuple[str, int]


def at_least(precedence: int, expression: Expression) -> str:
    return expression[0] if expression[1] >= precedence else f"({expression[0]})"


class ExpressionMaker:
    def __init__(self, seed: int, makes_calls: bool):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.makes_calls = makes_calls

    def integer(self, bits: int) -> str:
        top = 1 << bits - 1
        value = self.pick([0, 1, 2, 31, 32, 63, 64, 127, 128, 255, 65535, 65536, top - 1, self.random.randrange(200),
                           self.random.randrange(top)])
        pattern = self.pick([value, value, top, 2 * top - 1 - value])
        return self.pick([f"{value}", f"{value}", f"{value:_}", f"0x{pattern:_X}", f"0{pattern:o}", f"0b{pattern:b}"])

    def real(self) -> str:
        single = struct.unpack("f", struct.pack("I", self.random.randrange(1, 0x7f800000)))[0]
        double = struct.unpack("d", struct.pack("Q", self.random.randrange(1, 0x7ff << 52)))[0]
        return self.pick([f"{single!r}f", repr(double), double.hex(), f"{self.random.randrange(10000) / 100}",
                          f"{self.random.randrange(10000) / 8}F", f"1e{self.random.randrange(-9, 25)}", "0.0", ".5f",
                          f"0x1p{self.random.randrange(-1074, 1024)}", f"0x1p{self.random.randrange(-149, 128)}f",
                          "3d", "4.9e-324", "3.4028235e38f", "9_007_199_254_740_993.0"])

    def literal(self, category: str) -> str:
        if category == "int":
            return self.pick([self.integer(32)] * 3 + [self.pick(["'a'", "'\\n'", "'\\''", "'\\177'", "'\\ud83d'"])])
        if category == "String":
            return self.pick(['""', '"a"', '"1 + 2"', '"\\t\\"\\\\\\0"', '"é世😀"', '"\\ude00"'])
        if category == "boolean":
            return self.pick(["true", "false"])
        return self.integer(64) + self.pick("Ll") if category == "long" else self.real()

    def variable(self, category: str, depth: int) -> str:
        if category in ("int", "long") and self.random.random() < 0.25:
            return f"{'bytes' if category == 'int' else 'longs'}[{self.binary('&', 'int', depth, ('3', PRIMARY))[0]}]"
        return self.pick(VARIABLES[category])

    def binary(self, operator: str, category: str, depth: int, right: Expression | None = None) -> Expression:
        precedence = PRECEDENCE[operator]
        left = at_least(precedence, self.make(category, depth - 1))
        return f"{left} {operator} {at_least(precedence + 1, right or self.make(category, depth - 1))}", precedence

    def prefixed(self, prefix: str, category: str, depth: int) -> Expression:
        return f"{prefix} {at_least(UNARY, self.make(category, depth - 1))}", UNARY

    def number(self, category: str, depth: int) -> Expression:
        is_integral, choice = category != "double", self.random.randrange(10)
        operators = ["+", "-", "*", "/", "%"] + ["&", "|", "^", "<<", ">>", ">>>"] * is_integral
        if choice < 5:
            operator = self.pick(operators)
            is_shift = operator in ("<<", ">>", ">>>")
            return self.binary(operator, category, depth, self.make("long", depth - 1) if is_shift else None)
        if choice == 5:
            return self.prefixed(self.pick("+-~" if is_integral else "+-"), category, depth)
        if choice < 8:  # The + unboxes, since a box cannot be cast to a narrower type.
            operand = self.prefixed("+", "double", depth)[0]
            return f"({self.pick(CASTS[category])}) {operand}", UNARY
        if choice == 8:
            target, step = self.pick([self.variable(category, depth)] + BOXES[category]), self.pick(["++", "--"])
            return self.pick([(step + target, UNARY), (target + step, UNARY)])
        operator = self.pick(operators)
        operand = self.make("double" if operator in "+-*/%" else "long", depth - 1)[0]
        return f"{self.variable(category, depth)} {operator}= {operand}", ASSIGNMENT

    def condition(self, depth: int) -> Expression:
        choice = self.random.randrange(7)
        if choice < 2:
            return self.binary(self.pick(["<", ">", "<=", ">="]), "double", depth)
        if choice == 2:  # With one side unboxed, so that identity does not come into it.
            category = self.pick(["int", "double"])
            return self.binary(self.pick(["==", "!="]), category, depth, self.prefixed("+", category, depth))
        if choice == 3:
            return self.prefixed("!", "boolean", depth)
        if choice == 4:
            return f"z {self.pick(['=', '&=', '|=', '^='])} {self.make('boolean', depth - 1)[0]}", ASSIGNMENT
        return self.binary(self.pick(["&&", "||", "&", "|", "^", "==", "!="]), "boolean", depth)

    def string(self, depth: int) -> Expression:
        other = self.pick([self.make("any", depth - 1)] * 9 + [("null", PRIMARY)])
        if self.random.random() < 0.5:
            return self.binary("+", "String", depth, other)
        plus = PRECEDENCE["+"]
        return f"{at_least(plus, other)} + {at_least(plus + 1, self.make('String', depth - 1))}", plus

    def call(self, category: str, depth: int) -> Expression:
        maker = self

        class Operands(dict):
            def __missing__(self, name):
                return f"({maker.make(name, depth - 1)[0]})"

        return self.pick(CALLS[category]).format_map(Operands()), ASSIGNMENT

    def make(self, category: str = "any", depth: int = 4) -> Expression:
        if category == "any":
            category = self.pick(["int", "long", "double", "double", "boolean", "String"])
        while category in NARROWER and self.random.random() < 0.3:
            category = NARROWER[category]
        choice = self.random.random()
        if depth <= 0 or choice < 0.12:
            names = VARIABLES[category] * 2 + BOXES[category]
            return self.pick([self.literal(category), self.pick(names)]), PRIMARY
        if choice < 0.27:
            condition = at_least(CONDITIONAL + 1, self.make("boolean", depth - 2))
            left, right = self.make(category, depth - 2), self.make(category, depth - 2)
            return f"{condition} ? {left[0]} : {at_least(CONDITIONAL, right)}", CONDITIONAL
        if choice < 0.5 and self.makes_calls:
            return self.call(category, depth)
        if category == "String":
            return self.string(depth)
        return self.condition(depth) if category == "boolean" else self.number(category, depth)


class PipelineMaker:
    """A stream whose element changes its type on the way, so that each lambda's parameter must be inferred."""

    FUNCTIONS = {
        "Order": [("String", "x -> x.customer"), ("String", "Order::customer"), ("Integer", "Order::total"),
                  ("Double", "x -> x.total * rate"), ("List", "x -> x.items")],
        "String": [("Integer", "String::length"), ("String", "prefix::concat"), ("String", "x -> kind(x.charAt(0))"),
                   ("List", "x -> List.of(x, prefix)"), ("Order", "x -> new Order(x, limit, x)")],
        "Integer": [("Integer", "x -> x * x - limit"), ("String", "x -> kind(x)"), ("Double", "Integer::doubleValue"),
                    ("Order", "x -> orders.get(x & 1)"), ("Double", "x -> x > limit ? x : rate")],
        "Double": [("Integer", "Double::intValue"), ("String", "Object::toString"), ("Double", "x -> -x / 3")],
        "List": [("Integer", "List::size"), ("String", "x -> x.get(0)"),
                 ("Integer", "x -> x.stream().mapToInt(y -> y.length() + x.size()).sum()")],
    }

    def __init__(self, seed: int):
        self.random = random.Random(seed)

    def key(self, element: str) -> str:
        return self.random.choice([text for kind, text in self.FUNCTIONS[element] if kind not in ("Order", "List")])

    def make(self) -> str:
        text, element = "orders.stream()", "Order"
        for _ in range(self.random.randrange(1, 5)):
            text += self.random.choice(["", "", f".sorted(Comparator.comparing({self.key(element)}))",
                                        ".filter(x -> x.toString().length() != 2)"])
            element, function = self.random.choice(self.FUNCTIONS[element])
            text += f".map({function})"
        first, second = self.key(element), self.key(element)
        return text + self.random.choice([
            ".toList()", f".findFirst().map({first}).map(x -> kind(x))",
            f".collect(Collectors.groupingBy({first}, Collectors.mapping({second}, Collectors.toList())))",
            f".collect(Collectors.toMap({first}, {second}, (x, y) -> y)).values().stream().map(x -> kind(x)).toList()",
        ])
