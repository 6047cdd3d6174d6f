"""Convex duality, and the quadratic bounds on a loss that make a proximal step descend."""

from collections.abc import Iterator
from itertools import combinations

from claims.core.coordinates import unit
from claims.core.terms import Expr, call, logic
from claims.kernel.proof.normal.polynomial import Polynomial
from claims.prove.arguments.plan import Plan, by
from claims.prove.arguments.problems import ONE, TWO, ZERO, Lasso, Point, Problem, as_lasso, minimum, problems, squared
from claims.prove.find.given import Reason, atoms_of, cancel_assuming_nonzero
from claims.prove.rules.entries import vectorised
from claims.prove.rules.estimators import estimators_in_play
from claims.prove.rules.noise import solved


def _dual_points(plan: Plan, lasso: Lasso) -> Iterator[Expr]:
    """The feasible multiples of the vectors whose correlation with a column the claim bounds."""
    correlated = [x.args for x in plan.anywhere("dot") if any(arg.op == "column" for arg in x.args)]
    correlated += [x.args[1:] for x in plan.anywhere("@") if x.args[0].op == "T"]
    for vector in dict.fromkeys(x for pair in correlated for x in pair):
        if vector.sort is not lasso.response.sort or vector.op == "column" or vector.names & plan.goal.minimisers:
            continue
        largest = call("norminf", lasso.design.T @ vector)
        is_response = plan.normal.linear(vector) == plan.normal.linear(lasso.response)
        factors = [] if is_response else [lasso.penalty, ONE, ONE / lasso.scale]
        for factor in factors + [lasso.penalty / largest] * (plan.at_hand.age(largest) is not None):
            point = plan.tidy(factor) * vector
            if plan.conclude(logic("<=", call("norminf", lasso.design.T @ point), lasso.penalty)):
                yield point
                break


def _in_a_ball(plan: Plan, lasso: Lasso, own: Point, centre: Expr, squared_radius: Expr, *reasons: Reason) -> None:
    """A column whose correlation with every vector of the ball is below the penalty is not used."""
    residual = lasso.response - lasso.design @ own.vector
    if plan.conclude(logic("<=", call("norm2", residual - centre) ** TWO, squared_radius), *reasons):
        for index in plan.indices(own.vector):
            column = lasso.design @ unit(index)
            plan.offer([by("Cauchy-Schwarz/on a ball", u=column, v=residual, w=centre, c=squared_radius)])
            plan.offer([by("KKT conditions/in one coordinate", u=own.descent, v=own.vector, a=own.penalty, i=index)])
            plan.offer(own.conditions)


def _screen(plan: Plan, lasso: Lasso, own: Point, dual: Expr) -> None:
    """The residual lies in a ball about a dual point, and in one about the response."""
    design, response, penalty, _ = lasso
    apart = call("norm2", dual - response) ** TWO
    terms = {"M": design, "p": response, "q": dual, "v": own.vector, "a": penalty}
    premises = *own.conditions, logic("<=", call("norminf", design.T @ dual), penalty)
    primals = [x for x in plan.named(own.vector) if not x.names & plan.goal.minimisers]
    balls = [] if primals else [(response, apart, by("the residual is a projection", **terms))]
    for primal in primals or [ZERO * own.vector]:
        loss = call("norm2", response - design @ primal) ** TWO - call("norm2", response) ** TWO
        gap = loss + TWO * penalty * call("norm1", primal) + apart
        balls.append((dual, gap, by("strong concavity of the dual", **terms, w=primal)))
    for centre, radius, lemma in balls:
        _in_a_ball(plan, lasso, own, centre, radius, lemma, *premises)


def _along_the_path(plan: Plan, lasso: Lasso, own: Point, other: Problem) -> None:
    """The residual at another penalty, rescaled, is that of a rescaled response at this penalty."""
    known = as_lasso(plan, other)
    if known and known.design is lasso.design and (point := minimum(plan, other)):
        factor = plan.tidy(lasso.penalty / known.penalty)
        response, vector = factor * known.response, factor * point.vector
        terms = {"M": lasso.design, "p": lasso.response, "q": response, "v": own.vector, "w": vector}
        lemma = by("a projection does not expand", **terms, a=lasso.penalty)
        centre, radius = response - lasso.design @ vector, call("norm2", lasso.response - response) ** TWO
        _in_a_ball(plan, lasso, own, centre, radius, lemma, *own.conditions, *point.conditions)


def dual_balls(plan: Plan) -> None:
    for problem in problems(plan) if any(not x.names & plan.goal.minimisers for x in plan.anywhere("norm2")) else ():
        if not problem.estimator.constraints and (lasso := as_lasso(plan, problem)):
            for dual in _dual_points(plan, lasso):
                if own := minimum(plan, problem):
                    _screen(plan, lasso, own, dual)
            others = [x for x in problems(plan) if x != problem and x.variable.label not in plan.goal.conclusion.names]
            for other in others if problem.variable.label in plan.goal.conclusion.names else ():
                if not other.estimator.constraints and (own := minimum(plan, problem)):
                    _along_the_path(plan, lasso, own, other)


def _weight(value: Polynomial, term: Polynomial) -> Expr | None:
    """The factor with which a product of atoms stands in the value."""
    ((own, _),) = term.terms.items()
    found = [(monomial - own, c) for monomial, c in value.terms.items() if own <= monomial]
    return Polynomial(found).term() if found else None


def conjugates(plan: Plan) -> None:
    """The Fenchel-Young inequality for a sum of squared excesses over a threshold, and for each squared norm."""
    for loop in plan.written("sum over"):
        excesses = [x for node in loop.body.walk() if node.op == "max" for x in node.args if x.op == "-"]
        for size, threshold in (x.args for x in excesses if x.args[0].op == "abs"):
            inner = plan.normal.number(size.args[0]).term()
            if not (vector := vectorised(inner, loop.index) or _correlations(inner, loop.index)):
                continue
            for other in (x.args[0] for x in plan.written("norm1") if x.args[0].sort is vector.sort):
                for ridge in _ridges(plan, other):
                    key = "Fenchel-Young inequality/elastic net"
                    plan.offer(by(key, u=each, v=other, a=threshold, b=ridge) for each in (vector, -vector))
    norms = [x.args[0] for x in plan.written("norm2")] if plan.reasons else []
    for first, second in combinations(norms, 2):
        plan.offer([by("Cauchy-Schwarz", u=first, v=second)] if first.sort is second.sort else ())
        plan.offer([by("Young's inequality", u=first, v=second)] if first.sort is second.sort else ())


def _correlations(inner: Expr, index: Expr) -> Expr | None:
    for column, other in (inner.args, inner.args[::-1]) if inner.op == "dot" else ():
        if column.op == "column" and column.args[1] is index:
            return column.args[0].T @ other
    return None


def _ridges(plan: Plan, vector: Expr) -> Iterator[Expr]:
    """Twice the weight of its squared norm, where the claim has that beside its l1 norm."""
    conclusion, value = plan.goal.conclusion, plan.normal.number
    if conclusion.op in ("<=", "<", ">=", ">"):
        excess = value(conclusion.args[0] - conclusion.args[1])
        excess = excess if conclusion.op in (">=", ">") else -excess
        if len((square := value(call("dot", vector, vector))).terms) == 1 and (weight := _weight(excess, square)):
            yield plan.tidy(TWO * weight)


def _curvatures(plan: Plan) -> Iterator[tuple[str, Expr, Expr]]:
    """The bounds that the hypotheses put on an eigenvalue of M.T @ M, or else the eigenvalue itself."""
    for atom in [atom for atom in plan.at_hand.ages if atom.term.op in ("eigmax", "eigmin", "opnorm2")]:
        matrix, side = atom.term.args[0], "below" if atom.term.op == "eigmin" else "above"
        if atom.term.op != "opnorm2" and (matrix.op != "@" or len(atom.term.args) > 1):
            continue
        power, matrix = (2, matrix) if atom.term.op == "opnorm2" else (1, matrix.args[1])
        literals = (x for x in plan.at_hand.literals() if atom in atoms_of(x) and x not in plan.theory.stated)
        bounds = [cancel_assuming_nonzero(x).term() for each in literals if (x := solved(each.polynomial, atom, power))]
        for bound in bounds or [atom.term**TWO if power == 2 else atom.term]:
            yield f"Rayleigh's principle/from {side}", matrix, bound


def proximal_step(plan: Plan) -> None:
    """The descent lemma bounds a loss by a quadratic, which the step minimises."""
    for estimator in estimators_in_play(plan.theory):
        variable = estimator.variables[0]
        starts = [x for x in plan.named(variable) if x.label in estimator.names] if variable.is_vector else []
        for start in starts if len(estimator.variables) == 1 else ():
            for lemma, matrix, bound in _curvatures(plan):
                if matrix.width == variable.length:
                    plan.offer([by(lemma, M=matrix, u=variable - start, a=bound), squared(variable - start)])
                    for other in plan.named(variable):
                        plan.offer([by("optimality/first order", **{variable.label: other})])
                        plan.offer([squared(matrix @ (start - other))])


def by_rows(plan: Plan) -> None:
    """Hölder's inequality in the coordinate that attains a maximum norm, where each row has a known l1 norm."""
    rows = [(x, y) for x in plan.written("max over", "all") for y in x.body.walk() if y.op == "norm1"]
    for loop, row in ((x, y.args[0]) for x, y in rows if x.label in y.names and x.index.is_index):
        for image in (x for x in plan.concluded() if x.op == "norminf" and x.args[0].length == loop.index.length):
            index, attained = plan.witness("definition of the maximum norm/attained", u=image.args[0])
            for other in (x.args[0] for x in plan.written("norminf") if x is not image and x.args[0].sort is row.sort):
                plan.offer([attained, by("Hölder's inequality", u=other, v=row.replace({loop.index: index}))])
                if loop.domain.is_set:
                    plan.offer([by("definition of a restriction", u=image.args[0], T=loop.domain, i=index)])
