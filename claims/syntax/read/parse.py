"""Formula text to a checked expression. Python's parser reads the text; nothing ever runs it."""

import ast
import difflib
import re
import warnings
from functools import lru_cache, reduce

from claims.core.errors import BadInput, IllTyped
from claims.core.model import RESERVED, WORDS, S, known_sizes
from claims.core.partitions import is_partition, part
from claims.core.shapes import loop_depth
from claims.core.sorts import FUNCTION, NUMBER, STATEMENT, Declared, Sets, Sort, Vectors
from claims.core.terms import Expr, call, connected, constant, every, index_over, logic, name, number, numeral
from claims.syntax import kinds
from claims.syntax.kinds import EVERY, FUNCTIONS, IDENTITY, UNSIZED, KindError, describe
from claims.syntax.read import pointwise
from claims.syntax.read.pointwise import Test
from claims.syntax.read.spelling import BESIDE, Names, Source, respell

MAX_DEPTH = 60
MAX_DIGITS = 60
MAX_LOOPS = 3
MAX_SIZE = 10_000  # nodes, once every name of a `let` is written out
_GROUP = 32  # a sum of more than twice this many terms is read in groups, so that its tree stays shallow

Abbreviations = tuple[tuple[str, Expr], ...]

_COMPARISONS = {ast.LtE: "<=", ast.Lt: "<", ast.Eq: "==", ast.GtE: ">=", ast.Gt: ">", ast.NotEq: "!="}
# What other notations call the vocabulary's names.
_SYNONYMS = {
    **{"ln": "log", "epsilon": "eps", "beta_hat": "theta_hat", "beta_star": "theta_star"},
    **{"p": "d", "N": "n", "y": "Y", "c": "an unknown constant, for `lasso-audit sharpen`"},
    **{"E": "expectation", "P": "prob", "tr": "trace", "support": "supp", "norm": "norm2", "X_S": "X[:, S]"},
    **{f"{word}_{part}": f"{word}[{part}]" for word in ("Delta", "theta_hat", "theta_star") for part in ("S", "Sc")},
}
_REDUCERS = {"sum": "sum over", "max": "max over", "min": "min over", "all": "all", "any": "any", "where": "where"}
_TOO_DEEP = f"the formula is nested too deeply; the limit is {MAX_DEPTH} levels, and each factor of a product is one"


def known_names(declared: Declared, abbreviations: Abbreviations) -> Names:
    return (
        *((size, NUMBER) for size in known_sizes(declared)),
        *declared,
        *((label, term.sort) for label, term in abbreviations),
    )


class Reader:
    """Reads one source. `tree` is its syntax, and `expr` gives the term of any node in it."""

    def __init__(self, text: str, declared: Declared, abbreviations: Abbreviations) -> None:
        self.sizes = known_sizes(declared)
        self.words = {**WORDS, "Sc": ~S, "I": IDENTITY} | {size: name(size) for size in self.sizes}
        self.words |= {label: name(label, sort) for label, sort in declared} | dict(abbreviations)
        self.source = respell(text, known_names(declared, abbreviations))
        self.tree = _syntax(self.source)
        self.bound: dict[str, Expr] = {}
        self.row_vectors: set[ast.AST] = set()
        self.transposes: set[ast.AST] = set()
        self.depth = 0

    def error(self, node: ast.expr, message: str) -> BadInput:
        return self.source.error(node.col_offset, node.end_col_offset or 0, message)

    def whole(self, node: ast.expr, sort: Sort | None) -> Expr:
        """A formula that stands by itself, within the limits."""
        expr = self.expr(node, sort)
        if expr.sort is UNSIZED or expr.sort is FUNCTION:
            raise self.error(node, kinds.UNSIZED_IDENTITY if expr.is_matrix else "a function needs its arguments")
        if loop_depth(expr) > MAX_LOOPS:
            raise BadInput(
                f"the limit is {MAX_LOOPS} nested loops; min, max, sum or a comparison of vectors is one too"
            )
        return expr

    def expr(self, node: ast.expr, sort: Sort | None = None) -> Expr:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error(node, _TOO_DEEP)
        try:
            value = self._read(node)
        except (KindError, IllTyped) as problem:
            raise self.error(node, str(problem)) from None
        self.depth -= 1
        if value.nodes > MAX_SIZE or value.depth > 2 * MAX_DEPTH:
            raise self.error(node, f"written out, this passes the limit of {MAX_SIZE} terms or {2 * MAX_DEPTH} levels")
        if sort is STATEMENT and value.sort is not sort:
            raise self.error(node, f"a comparison is missing: this is {describe(value.sort)}, not a statement")
        if sort and value.sort is not sort:
            raise self.error(node, f"expected {describe(sort)}, but this is {describe(value.sort)}")
        inherited = any(child in self.row_vectors for child in ast.iter_child_nodes(node))
        if value.is_vector and inherited != (node in self.transposes):
            self.row_vectors.add(node)
        return value

    def _read(self, node: ast.expr) -> Expr:
        match node:
            case ast.Constant():
                return _literal(self.source.text[node.col_offset : node.end_col_offset])
            case ast.Name(label):
                return self.word(label)
            case ast.Attribute(value, "T"):
                return self.transposed(node, self.expr(value))
            case ast.UnaryOp(ast.Not(), operand):
                return logic("not", self.expr(operand, STATEMENT))
            case ast.UnaryOp(ast.Invert(), operand):
                return ~kinds.require(self.expr(operand), Sets)
            case ast.UnaryOp(sign, operand):
                return kinds.negated(self.expr(operand)) if isinstance(sign, ast.USub) else self.expr(operand)
            case ast.BinOp(_, ast.Add() | ast.Sub(), _):
                return self.sum(node)
            case ast.BinOp():
                return self.binary(node)
            case ast.BoolOp(connective, values):
                parts = (self.expr(value, STATEMENT) for value in values)
                return logic("and" if isinstance(connective, ast.And) else "or", *parts)
            case ast.Compare(left, [ast.In() | ast.NotIn() as op], [right]):
                element, among = self.expr(left), self.expr(right)
                member = kinds.checked("in", kinds.as_index(element, among), among)
                return member if isinstance(op, ast.In) else logic("not", member)
            case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [right]):
                lesser, greater = (left, right) if isinstance(op, ast.Is) else (right, left)
                return kinds.checked("lesssim", self.expr(lesser), self.expr(greater))
            case ast.Compare():
                return connected("and", [kinds.compare(*link) for link in self.links(node)])
            case ast.Subscript(value, places):
                listed = places.elts if isinstance(places, ast.Tuple) else [places]
                return kinds.subscript(self.expr(value), *map(self.place, listed))
            case ast.Call(ast.Name() as function, args, []):
                return self.call(function, args)
            case ast.Attribute() | ast.Call(ast.Attribute()):
                raise KindError("only .T can follow a term; write functions by their own names, as in norm2(v)")
            case ast.Tuple():
                raise KindError("a comma cannot stand here; write decimals with a point, and join statements by `and`")
        raise KindError("this is not part of the formula language")

    def transposed(self, node: ast.expr, inner: Expr) -> Expr:
        self.transposes.add(node)
        return inner if inner.is_vector or inner.sort is UNSIZED else kinds.checked("T", inner)

    def word(self, label: str) -> Expr:
        if label in self.bound:
            return self.bound[label]
        if label not in self.words:
            raise KindError(f"{label} is a function; write {label}(...)" if label in FUNCTIONS else self.unknown(label))
        if hidden := self.words[label].names & self.bound.keys():
            raise KindError(f"{label} is defined with {min(hidden)}, so give this loop's index another name")
        return self.words[label]

    def unknown(self, label: str) -> str:
        words = sorted({*FUNCTIONS, *self.words})
        known = {word.lower(): word for word in words} | {word: word for word in words} | _SYNONYMS
        close = difflib.get_close_matches(label, known, n=1) or difflib.get_close_matches(label.lower(), known, n=1)
        options = "--scalar, --vector, --matrix, --set, --groups, --function or --let"
        declare = f"declare it with {options} (in Python scalars=, and so on)"
        guess = _SYNONYMS.get(label) or (known[close[0]] if close and len(label) > 1 else None)
        hint = f"did you mean {guess}? If it is your own, {declare}" if guess else declare
        return f"unknown name {label!r}; {hint}"

    def sum(self, node: ast.expr) -> Expr:
        signed, first = [], node
        while isinstance(first, ast.BinOp) and isinstance(first.op, ast.Add | ast.Sub):
            signed.append(("+" if isinstance(first.op, ast.Add) else "-", first.right))
            first = first.left
        signed = [("+", first), *reversed(signed)]
        groups, size = [], _GROUP if len(signed) > 2 * _GROUP else len(signed)
        for start in range(0, len(signed), size):
            (sign, head), *rest = signed[start : start + size]
            total = self.expr(head) if sign == "+" else kinds.negated(self.expr(head))
            for sign, term in rest:
                total = kinds.arithmetic(sign, total, self.expr(term))
            groups.append(total)
        return reduce(lambda total, group: kinds.arithmetic("+", total, group), groups)

    def binary(self, node: ast.BinOp) -> Expr:
        if isinstance(node.op, ast.Pow):
            return self.power(node)
        left, right = self.expr(node.left), self.expr(node.right)
        match node.op:
            case ast.BitOr() | ast.BitAnd():
                if not (left.is_set or right.is_set):
                    raise KindError("| and & join sets; join statements by `or` and `and`, and write abs(x) for bars")
                return kinds.checked("|" if isinstance(node.op, ast.BitOr) else "&", left, right)
            case ast.Div():
                return kinds.arithmetic("/", left, right)
            case ast.MatMult() if left.is_vector and node.right in self.row_vectors:
                raise KindError("write outer(u, v) for an outer product, or dot(u, v) for the inner product")
            case ast.MatMult():
                return kinds.product(left, right)
            case ast.Mult():
                return self.times(node, left, right)
        raise KindError("this is not part of the formula language")

    def power(self, node: ast.BinOp) -> Expr:
        """The base says what is meant: T transposes a vector or a matrix, and c complements a set."""
        base, letter = self.expr(node.left), node.right.id if isinstance(node.right, ast.Name) else None
        if base.is_set and letter == "c":
            return ~base
        if not base.is_number and letter == "T":
            return self.transposed(node, base)
        if base.is_vector:
            raise KindError("a vector has no power; write norm2(v)**2, or v * v to square each coordinate")
        exponent = self.expr(node.right)
        if base.is_matrix and base.sort is not UNSIZED:
            if constant(exponent) != -1:
                raise KindError("write M @ M for a power of a matrix, and inv(M) for its inverse")
            return kinds.apply("inv", [base])
        # The end of an exponent in brackets is followed by the bracket, so nothing touches it.
        if end := self.source.touching.get(node.right.end_col_offset or 0):
            message = "it is unclear where the ^ ends; write a^(b*c) or (a^b)*c"
            raise self.source.error(node.right.col_offset, end, message)
        return kinds.arithmetic("**", base, exponent)

    def times(self, node: ast.BinOp, left: Expr, right: Expr) -> Expr:
        """A product written with *, a centred dot, a cross, ⊙ or no sign."""
        sign = self.source.product_after(node.left.end_col_offset or 0)
        if left.is_number or right.is_number:
            return kinds.arithmetic("*", left, right)
        if left.is_vector and right.is_vector:
            if sign == "⊙":
                return kinds.arithmetic("*", left, right)
            if node.right in self.row_vectors:
                raise KindError(
                    "write outer(u, v) for an outer product, dot(u, v), or u * v to multiply by coordinates"
                )
            if node.left in self.row_vectors or sign == "·":
                return kinds.product(left, right)
            if sign == BESIDE:
                raise KindError("write dot(u, v) for the inner product, or u * v to multiply by coordinates")
            return kinds.arithmetic("*", left, right)
        if sign == "⊙":
            raise KindError("⊙ multiplies two vectors by coordinates; write @ for a product with a matrix")
        # In NumPy these would multiply entry by entry, and on paper they would not.
        entrywise = (left.sort is right.sort and left.sort is not UNSIZED) or (
            left.is_vector and node.left not in self.row_vectors
        )
        if sign == "*" and entrywise and right.is_matrix and right.sort is not UNSIZED:
            raise KindError("write @ for a product of matrices")
        return kinds.product(left, right)

    def links(self, node: ast.Compare) -> list[tuple[str, Expr, Expr]]:
        if not all(type(op) in _COMPARISONS for op in node.ops):
            raise KindError("only <=, <, ==, >=, > and != can stand in a chain")
        terms = [self.expr(term) for term in (node.left, *node.comparators)]
        return [(_COMPARISONS[type(op)], terms[k], terms[k + 1]) for k, op in enumerate(node.ops)]

    def place(self, node: ast.expr) -> Expr:
        if isinstance(node, ast.Constant):
            raise KindError("a claim is about any column: write v[j], and give j in an instance file")
        return EVERY if ast.unparse(node) == ":" else self.expr(node)

    def domain(self, node: ast.expr) -> Expr:
        match node:
            case ast.Call(ast.Name("range" | "vectors" | "sets" as whole), args, []):
                if len(args) == 1 and (size := self.expr(args[0])) in map(name, self.sizes):
                    return size if whole == "range" else every((Sets if whole == "sets" else Vectors)(size.label))
            case _ if (domain := self.expr(node)).is_set:
                return domain
            case _ if is_partition(domain):
                return name(domain.width)
        ranges = ", ".join(f"range({size})" for size in self.sizes)
        raise self.error(node, f"a loop ranges over {ranges} or a set, such as S; or over vectors(d) or sets(d)")

    def call(self, function: ast.Name, args: list[ast.expr]) -> Expr:
        match function.id, args:
            case label, [ast.GeneratorExp(body, loops) | ast.ListComp(body, loops)] if label in _REDUCERS:
                return self.loop(_REDUCERS[label], body, loops)
            case "len", [ast.Name() as only] if is_partition(partition := self.expr(only)):
                return name(partition.width)
            case "where", [test]:
                return pointwise.where(self.test(test))
            case "all" | "any" as op, [test]:
                return pointwise.quantified(op, self.test(test))
            case "inv" | "eigmin" | "eigmax" as label, [matrix, block]:
                return kinds.apply(label, [self.expr(matrix), self.domain(block)])
            case "argmin" | "lasso" as label, _:
                raise KindError(f"{label}(...) defines an estimator by itself, as in --let 'b = {label}(...)'")
            case label, _ if label not in self.bound and label in self.words and self.words[label].sort is FUNCTION:
                return kinds.checked("apply", self.words[label], *map(self.expr, args))
            case label, _ if label not in FUNCTIONS:
                raise self.error(function, "write * to multiply" if label in self.words else self.unknown(label))
        return kinds.apply(function.id, [self.expr(arg) for arg in args], self.sizes)

    def test(self, node: ast.expr) -> Test:
        """What stands in all(...), any(...) or where(...), with its comparisons not yet taken over coordinates."""
        match node:
            case ast.BoolOp(connective, values):
                return Test("and" if isinstance(connective, ast.And) else "or", tuple(map(self.inner_test, values)))
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as op, right):
                return Test("and" if isinstance(op, ast.BitAnd) else "or", tuple(map(self.inner_test, (left, right))))
            case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
                return Test("not", (self.inner_test(operand),))
            case ast.Compare(_, ops, _) if not isinstance(ops[0], ast.In | ast.NotIn):
                links = tuple(Test(op, terms=(left, right)) for op, left, right in self.links(node))
                return Test("and", links) if len(links) > 1 else links[0]
        if not (statement := self.expr(node)).is_statement:
            raise self.error(node, "a comparison of a vector is missing here, as in where(theta_hat > 0)")
        return pointwise.finished(statement, is_named=not isinstance(node, ast.Call | ast.Compare))

    def inner_test(self, node: ast.expr) -> Test:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error(node, _TOO_DEEP)
        test = self.test(node)
        self.depth -= 1
        return test

    def member(self, index: Expr) -> Expr:
        """What a loop's name stands for. Along the groups of a partition, it is the group itself."""
        partitions = (term for term in self.words.values() if is_partition(term) and term.width == index.length)
        return next((part(partition, index) for partition in partitions if index.is_index), index)

    def loop(self, op: str, body: ast.expr, loops: list[ast.comprehension]) -> Expr:
        first, *others = loops
        domain, label = self.domain(first.iter), ast.unparse(first.target)
        if not label.isidentifier() or (label in RESERVED and label != "j"):
            raise self.error(first.target, "choose an index name that is not in use, such as i, j or k")
        if op == "where" and others:
            raise KindError("where(...) takes one loop")
        index = index_over(domain, label)
        outer, self.bound = self.bound, self.bound | {label: self.member(index)}
        tests = [self.expr(test, STATEMENT) for test in first.ifs]
        sort = NUMBER if op.endswith(" over") else STATEMENT
        inner = self.loop(op, body, others) if others else self.expr(body, sort)
        self.bound = outer
        if others and op in ("max over", "min over") and _may_be_empty_at(index, domain, tests, inner.domain):
            tests.append(logic(">", call("len", inner.domain), number(0)))
        return kinds.loop(op, label, domain, tests, inner)


def _may_be_empty_at(index: Expr, domain: Expr, tests: list[Expr], inner: Expr) -> bool:
    """Whether the inner loop of an extreme over pairs may be empty at one outer index, though there are pairs.

    That cannot happen if it ignores the index, or runs over the rest of the same domain.
    """
    if index.label not in inner.names:
        return False
    own = inner.args[1] if inner.op == "&" and inner.args[0] is domain else inner if domain.is_number else None
    if tests or own is None or own.op != "where":
        return True
    return own.body not in (logic("!=", index, own.index), logic("!=", own.index, index))


def _literal(text: str) -> Expr:
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+)(?:[eE]([-+]?\d+))?", text)
    if not match:
        raise KindError("write numbers as integers, decimals or fractions")
    if len(match[1]) > MAX_DIGITS or abs(int(match[2] or 0)) > MAX_DIGITS:
        raise KindError(f"a number is limited to {MAX_DIGITS} digits and to powers of ten up to {MAX_DIGITS}")
    return numeral(text)


def _syntax(source: Source) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.text, mode="eval").body
    except SyntaxError as problem:
        place = (problem.offset or len(source.text) + 1) - 1
        if bars := re.search(r"\|+", source.text):
            advice = "write abs(x), len(T), norm1(v), norm2(v) or norminf(v) in place of bars"
            raise source.error(*bars.span(), advice) from None
        reason = "; is an operator or a term missing?" if problem.msg.startswith("invalid") else f": {problem.msg}"
        raise source.error(place, place + 1, f"cannot read the formula here{reason}") from None
    except (RecursionError, MemoryError):
        raise BadInput(_TOO_DEEP) from None


@lru_cache(maxsize=4096)
def parse(text: str, declared: Declared = (), sort: Sort | None = STATEMENT, abbreviations: Abbreviations = ()) -> Expr:
    """Read a formula of the given sort, or raise BadInput with a pointer to the place."""
    reader = Reader(text, declared, abbreviations)
    return reader.whole(reader.tree, sort)
