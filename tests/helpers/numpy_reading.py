"""Formula text run by Python on NumPy arrays of fractions. It shares no code with the reader or the evaluator."""

import ast
from fractions import Fraction
from functools import reduce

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
