"""Formula text, and terms, run on NumPy arrays of fractions. It shares no code with the reader or the evaluator."""

import ast
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np


class Columns(frozenset):
    """A set of columns among d."""

    def __new__(cls, members, d):
        self = super().__new__(cls, members)
        self.d = d
        return self

    def __invert__(self):
        return Columns(set(range(self.d)) - set(self), self.d)

    def __or__(self, other):
        return Columns({*self, *other}, self.d)

    def __and__(self, other):
        return Columns(set(self) & set(other), self.d)


def _called(function, *args):
    return ast.Call(ast.Name(function, ast.Load()), list(args), [])


def _by_coordinates(node):
    """Python's and, or, not and chains as NumPy's, which do not reduce an array to one truth."""
    match node:
        case ast.BoolOp(op, values):
            return _called("_both" if isinstance(op, ast.And) else "_either", *map(_by_coordinates, values))
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as op, right):
            return _called("_both" if isinstance(op, ast.BitAnd) else "_either", *map(_by_coordinates, (left, right)))
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            return _called("_not", _by_coordinates(operand))
        case ast.Compare(left, ops, others):
            terms = [_Exact().visit(term) for term in (left, *others)]
            return _called("_both", *(ast.Compare(terms[k], [op], [terms[k + 1]]) for k, op in enumerate(ops)))
    return _Exact().visit(node)


class _Exact(ast.NodeTransformer):
    def visit_Constant(self, node):
        return _called("_fraction", ast.Constant(str(node.value)))

    def visit_Call(self, node):
        function, first = node.func.id, node.args[0]
        if isinstance(first, ast.GeneratorExp):
            loops = [self.visit(loop) for loop in first.generators]
            body = self.visit(first.elt)
            if function == "where":
                loops[0].ifs.append(body)
                body = ast.Name(loops[0].target.id, ast.Load())
            return _called(f"_{function}_over", ast.ListComp(body, loops))
        args = [_by_coordinates(first)] if function in ("all", "any", "where") else map(self.visit, node.args)
        return _called(f"_{function}", *args)


def _functions(d):
    return {
        "_fraction": Fraction,
        "_both": lambda *parts: reduce(np.logical_and, parts),
        "_either": lambda *parts: reduce(np.logical_or, parts),
        "_not": np.logical_not,
        "_all": np.all,
        "_any": np.any,
        "_where": lambda mask: Columns(map(int, np.flatnonzero(np.broadcast_to(mask, d))), d),
        "_supp": lambda v: Columns(map(int, np.flatnonzero(v != 0)), d),
        "_range": lambda size: range(int(size)),
        "_len": lambda columns: Fraction(len(columns)),
        "_abs": np.abs,
        "_dot": np.dot,
        "_norm1": lambda v: np.abs(v).sum(),
        "_sum": np.sum,
        "_max": np.max,
        "_min": np.min,
        "_eye": lambda size: np.eye(int(size), dtype=int).astype(object),
        "_all_over": all,
        "_any_over": any,
        "_sum_over": lambda terms: sum(terms, Fraction(0)),
        "_max_over": max,
        "_min_over": min,
        "_where_over": lambda members: Columns(members, d),
    }


def value(source, names):
    """Raises ZeroDivisionError or ValueError where the text has no value."""
    tree = ast.fix_missing_locations(_Exact().visit(ast.parse(source, mode="eval")))
    return eval(compile(tree, "formula", "eval"), _functions(int(names["d"])) | names)


def _exact(values):
    return np.vectorize(Fraction, otypes=[object])(np.array(values, dtype=object))


def _rank(matrix):
    return Fraction(int(np.linalg.matrix_rank(matrix.astype(float))))


def _masked(array, mask):
    return array * mask.astype(int).astype(object)


# A set is a mask here.
_OF_ARRAYS = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.true_divide, "neg": np.negative, "abs": np.abs},
    **{"<=": np.less_equal, "<": np.less, ">=": np.greater_equal, ">": np.greater, "==": np.equal, "!=": np.not_equal},
    **{"and": np.logical_and, "or": np.logical_or, "not": np.logical_not, "max": max, "min": min},
    **{"&": np.logical_and, "|": np.logical_or, "~": np.logical_not, "on": _masked, "columns": _masked},
    **{"dot": np.dot, "@": np.dot, "T": np.transpose, "outer": np.outer, "diag": np.diag, "trace": np.trace},
    "sign": lambda x: _exact(np.sign(x))[()],
    "norm0": lambda v: Fraction(int(np.count_nonzero(v))),
    "norm1": lambda v: np.abs(v).sum(),
    "norminf": lambda v: np.abs(v).max(),
    "opnorm1": lambda matrix: np.abs(matrix).sum(0).max(),
    "opnorminf": lambda matrix: np.abs(matrix).sum(1).max(),
    "rank": _rank,
    "at": lambda v, k: v[k],
    "column": lambda matrix, k: matrix[:, k],
    "in": lambda k, mask: mask[k],
    "supp": lambda v: v != 0,
    "len": lambda mask: Fraction(int(mask.sum())),
}
_OF_LOOPS = {"sum over": sum, "max over": max, "min over": min, "all": all, "any": any, "where": np.array}


class Arrays:
    """A term on the data of an instance file. Raises KeyError for an operation that has no rational reading here."""

    def __init__(self, data, sizes):
        self.data, self.sizes = data, sizes

    def value(self, term, bound):
        if term.op in _OF_LOOPS:
            members = self._members(term.domain, bound)
            return _OF_LOOPS[term.op]([self.value(term.body, bound | {term.label: each}) for each in members])
        if term.op == "apply":
            listed, elsewhere = self.data[term.args[0].label]
            pairs = zip(term.args[1:], listed["at"], strict=True)
            is_listed = np.all([np.all(self.value(arg, bound) == self._given(arg, at)) for arg, at in pairs])
            return Fraction((listed if is_listed else elsewhere)["value"])
        if term.args:
            found = _OF_ARRAYS[term.op](*(self.value(arg, bound) for arg in term.args))
            return _exact(found)[()] if term.is_number or term.is_vector or term.is_matrix else found
        return bound[term.label] if term.op == "name" and term.label in bound else self._leaf(term)

    def _leaf(self, term):
        if term.op in ("ones", "identity"):
            return _exact((np.ones if term.op == "ones" else np.eye)(self.sizes[term.length], dtype=int))
        if term.op == "number" or term.label in self.sizes:
            return Fraction(self.sizes.get(term.label, term.label))
        return self._given(term, self.data[term.label])

    def _given(self, term, value):
        return np.isin(range(self.sizes[term.length]), value) if term.is_set else _exact(value)[()]

    def _members(self, domain, bound):
        if domain.op == "every":
            return map(np.array, product((False, True), repeat=self.sizes[domain.length]))
        return np.flatnonzero(self.value(domain, bound)) if domain.is_set else range(self.sizes[domain.label])
