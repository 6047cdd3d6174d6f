"""Which repair is found, and how much speaks for it. Each line says after `% =>` what becomes of its last link."""

import pytest
from documents import mismatches

pytestmark = pytest.mark.usefixtures("own_cache")

VECTORS = r"""
Let $M \in \mathbb R^{m \times l}$ and $g, u \in \mathbb R^l$.                           % => definition
"""

DOCUMENTS = {
    "a lost factor in a line that only moves terms": VECTORS
    + r"""For a suitable test vector $u$ assume
\[ \tfrac12\|Mg\|_2^2 + r\|g\|_1 \le \tfrac12\|Mu\|_2^2 + r\|u\|_1. \]                   % => hypothesis
\begin{proof} Rearranging,
\[ \|Mg\|_2^2 - \|Mu\|_2^2 \le r(\|u\|_1 - \|g\|_1). \] \end{proof}                      % => refuted: 2r(
""",
    "words on a vector may still excuse a better constant": VECTORS
    + r"""\begin{proof} Assume \[ \|g\|_1 \le 4\|u\|_1 + \|Mg\|_2. \]                    % => hypothesis
For the special $g$ of today, \[ \|g\|_1 \le 2\|u\|_1 + \|Mg\|_2. \] \end{proof}         % => suspect
""",
    "one edit that mends two links outweighs words on a vector": VECTORS
    + r"""For a suitable direction $u$, \begin{align}
\|g + u\|_2^2 &= \|g\|_2^2 - 2\langle g, u\rangle + \|u\|_2^2 \\                         % => refuted: + 2\langle
&= \|g\|_2^2 + \langle 2g + u, u\rangle \end{align}                                      % => refuted
""",
    "a constant in an identity, though the link before needs it": VECTORS
    + r"""We bound the sum, for $r > 0$. \begin{align}                                   % => quiet
r\|g + u\|_1 &\le r(\|g\|_1 + \|u\|_1) \\                                                 % => conditional
&= r\|g\|_1 + \tfrac r2\|u\|_1 \end{align}                                               % => refuted
""",
    "the root of the size of a set that has no letter for it": VECTORS
    + r"""Let $U \subset \{1, \dots, l\}$. \begin{align}                                 % => definition
\langle g_U, u\rangle &\le \|u\|_\infty\|g_U\|_1 \\                                      % => proved
&\le \|u\|_\infty\|g_U\|_2 \end{align}                                                   % => alarm: \sqrt{|U|}
""",
    "all the norms that lost their subscript": VECTORS
    + r"""\begin{proof} Assume \[ \|Mg\|_2^2 + \|g\|_1 \le \|u\|_1 + \|g - u\|_1. \]     % => hypothesis
Then \[ \|Mg\|_2^2 \le \|u\| - \|g\| + \|g - u\|. \] \end{proof}                         % => suspect: \|u\|_1 - \|g\|_1
""",
    "a condition on an index ends with its sentence": VECTORS
    + r"""For $j$ with $g_j > 0$ we have $|g_j| + u_j = g_j + u_j$.                      % => conditional
For the other coordinates, \[ |g_j| + u_j = g_j + u_j. \]                                % => given
""",
    "two cases that are not told apart prove nothing together": r"""
Let $z, w \in \mathbb R^l$.                                                              % => definition
\[ z > 0 \]                                                                              % => given
\[ z < 0 \]                                                                              % => given
\[ z = 5w \]                                                                             % => given
""",
    "a vector that is placed anew may have lost its definition": VECTORS
    + r"""Put $h = g - u$.                                                               % => definition
Any other point is $g + h$, where $h \in \mathrm{null}(M)$.                              % => hypothesis
\[ \|h + u\|_1 = \|g\|_1 \]                                                              % => conditional: keeps its
""",
    "a cone in words": VECTORS
    + r"""Assume $\|Mv\|_2 \ge r\|v\|_2$ for all $v$ in the cone $\{v : \|v\|_1 \le \|v\|_2\}$. % => hypothesis
Suppose $\|g\|_1 \le \|g\|_2$.                                                           % => hypothesis
\[ r\|g\|_2 \le \|Mg\|_2 \]                                                              % => conditional: (line 2)
\[ r\|u\|_2 \le \|Mu\|_2 \]                                                              % => given
""",
    "a P that is defined at a vector is no probability": VECTORS
    + r"""Let $P(v) = \|Mv\|_2^2 + \|v\|_1$.                                             % => definition
\[ P(g) \ge \|g\|_1 \]                                                                   % => proved
""",
    "an assumption that is worded with an if": VECTORS
    + r"""\begin{assumption} $M$ is tame if \[ \|Mg\|_2 \le 3\|g\|_1. \] \end{assumption} % => hypothesis

Some prose.

\[ \|Mg\|_2^2 \le 9\|g\|_1^2 \]                                                          % => conditional: (line 2)
""",
    "a reason is a link too, and its row needs it": VECTORS
    + r"""\begin{align} \|g\|_2 &\le r\|u\|_2                                            % => conditional: (line 3)
&& \text{since $\|g\|_1 \le r\|u\|_2$} \end{align}                                       % => given
""",
    "a reason on any entry serves a maximum": VECTORS
    + r"""\[ 2\max_j |g_j| \le 2r                                                        % => conditional: (line 3)
\quad\text{since } |g_j| \le r \]                                                        % => given
""",
    "a generic constant absorbs a number in an equation too": VECTORS
    + r"""\begin{align} \|Mg\|_2 &\le C\|g\|_1 + C\|g\|_1 \\                             % => given
&= C\|g\|_1 \end{align}                                                                  % => given
""",
    "a letter that a case makes negative is not taken to be positive": r"""
Case 1: $b > 0$. Then \[ b - z + r = 0. \]                                               % => given
Case 2: $b < 0$. Then \[ b - z - r = 0. \]                                               % => given
Case 3: $b = 0$.                                                                         % => quiet
""",
    "that some subgradient meets an equation is a claim": r"""
Let $\hat b = \arg\min_b \|y - Zb\|_2^2 + r\|b\|_1$.                                     % => definition
There is $z \in \partial\|\hat b\|_1$ such that                                          % => hypothesis
\[ -Z^\top(y - Z\hat b) + rz = 0. \]                                                     % => alarm
""",
    "two solutions of one problem are not one vector": r"""
Let $Z \in \mathbb R^{n \times p}$.                                                      % => definition
Suppose $\hat b^{(1)}$ and $\hat b^{(2)}$ both minimise $Q(b) = \|y - Zb\|_2^2 + r\|b\|_1$. % => definition
\[ Z\hat b^{(1)} = Z\hat b^{(2)} \]                                                      % => conditional
\[ \hat b^{(1)} = \hat b^{(2)} \]                                                        % => given
""",
    "a case that is a sentence of its own": r"""
Case 1: $z \ge 0$. Then                                                                  % => hypothesis
\[ (|z| + r)^2 = (z + r)^2 \]                                                            % => conditional: z >= 0
Case 2: $z \le 0$. Then                                                                  % => hypothesis
\[ (|z| + r)^2 = (r - z)^2. \]                                                           % => conditional: z <= 0

In general \[ |z| + r = r - z. \]                                                        % => given
""",
    "a second value of a letter ends the first": r"""
Let $r = \sigma\sqrt{2\log p}$. Then \[ r^2 = 2\sigma^2\log p. \]                        % => conditional
Now let $r = 2\sigma\sqrt{2\log p}$. Then \[ r^2 = 4\sigma^2\log p. \]                   % => alarm: 8
""",
    "words may give a letter another value": r"""
Take $r = \sqrt{2\log p}$. Then \[ \exp(-r^2/2) = \exp(-\log p) = 1/p. \]                % => conditional
We now double the penalty. Then \begin{align} \exp(-r^2/2) &= \exp(-4\log p) \\          % => suspect
&= 1/p^4. \end{align}                                                                    % => quiet
""",
    "a second reason is checked too": VECTORS
    + r"""\[ \|g\|_2\|u\|_2 \le \|g\|_\infty\|u\|_1                                      % => alarm
\quad\text{since } \|u\|_2 \le \|u\|_1                                                   % => proved
\text{ and } \|g\|_2 \le \|g\|_\infty \]                                                 % => alarm
""",
    "a relation in brackets may be a reason": VECTORS
    + r"""\[ 2\|g\|_2 \le 2\|g\|_\infty \quad (\|g\|_2 \le \|g\|_\infty) \]              % => conditional: no reason
""",
    "a standard hypothesis does not prove itself": r"""
\[ b > 0 \]                                                                              % => given
""",
    "a false reason": VECTORS
    + r"""\begin{align} r^2\|u\|_1 &\le r^2\|u\|_2                                       % => alarm
&& \text{since $\|u\|_1 \le \|u\|_2$} \end{align}                                        % => alarm
""",
    "a sharper bound with its terms moved": VECTORS
    + r"""\begin{proof} We know \[ \frac1{2m}\|Mg\|_2^2 \le \frac1m\langle Mu, Mg\rangle. \] % => given
Convexity gains a half: \[ \|Mg\|_2^2 \le \langle M^\top Mu, g\rangle. \] \end{proof}    % => suspect
""",
    "vectors that are introduced again": VECTORS
    + r"""\begin{proof} Here \[ \|g + u\|_2^2 = \|g\|_2^2 + \|u\|_2^2. \]                % => given
Now let $g$ and $u$ be two fits, which coincide: \begin{align}
\|g + u\|_2^2 &= 2\|g\|_2^2 + 2\|u\|_2^2 \\                                              % => suspect
&= 4\|g\|_2^2 \end{align} \end{proof}                                                    % => quiet
""",
    "a condition on an index that prose may have left": VECTORS
    + r"""Fix an index $j$ with $g_j > r$, where $r > 0$. Then                           % => quiet
\[ |g_j| - r = g_j - r. \]                                                               % => conditional
A negative coordinate is alike: \begin{align} 2|g_j| - 2r &= 2(|g_j| - r) \\             % => proved
&= 2(-g_j - r) \end{align}                                                               % => suspect
""",
    "a point that is only near a cone": VECTORS
    + r"""Let $C = \{v : \|v\|_1 \le \|v\|_2\}$.                                         % => definition
Let $u$ be the nearest point to $g$ in the cone $C$.
\[ 2\|g\|_1 \le 3\|g\|_2 \]                                                              % => suspect
""",
    "an assumption with a then asserts neither half": VECTORS
    + r"""\begin{assumption} If $\|g\|_1 \le \|u\|_2$, then $\|Mg\|_2 \ge 1$. \end{assumption} % => hypothesis
\[ 2\|Mg\|_2 \ge 1 \]                                                                    % => given
""",
    "norms that lost their subscript on both sides": VECTORS
    + r"""\begin{align} \|g\| &= \|g_U\| + \|g_{U^c}\| \\                                % => suspect: _1 = \|g_U\|_1
&\le \|g_U\|_1 + \|g\|_1 \end{align}                                                     % => conditional
""",
    "a bar on a set with a prime": VECTORS
    + r"""Let $U' \subset \{1, \dots, l\}$ and $U \subset \{1, \dots, l\}$.              % => definition
\[ \|g\|_1 = \|g_{U'}\|_1 + \|g_{\bar{U'}}\|_1 \]                                    % => proved
\[ \|g\|_1 = \|g_U\|_1 + \|g_{\bar U}\|_1 \]                                             % => proved
""",
    "a c below a set": VECTORS
    + r"""Let $U \subset \{1, \dots, l\}$ and $U_c \subset \{1, \dots, l\}$.             % => definition
\[ \|g\|_1 = \|g_U\|_1 + \|g_{U_c}\|_1 \]                                                % => conditional: complement
""",
    "a law of logarithms that no instance can confirm": r"""
Take $t = \sigma\sqrt{2\log(2p/\delta)/m}$. Then                                         % => definition
\[ 2p\exp(-mt^2/(2\sigma^2)) = 2p\exp(-\log(2p/\delta)) = \delta, \]                     % => conditional
\[ \frac{16t^2}{\gamma^2} = \frac{16\sigma^2\log(2p/\delta)}{\gamma^2m}. \]              % => alarm: 32
""",
    "a size above a constant is a power": r"""
Let $N \ge 1$.                                                                           % => hypothesis
\[ \rho^N \rho = \rho^{N + 1} \]                                                         % => conditional
""",
    "a letter that is written once in another case": r"""
Assume $3a \ge 3C_{\min}$ and $C_{\min} > 0$.                                            % => hypothesis
\[ 2a \ge 2c_{\min} \]                                                                   % => conditional: guess
""",
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_line_ends_as_it_says(tmp_path, name):
    assert mismatches(tmp_path, DOCUMENTS[name], table=None) == []


def test_a_premise_of_the_table_does_not_cost_the_proof_when_the_text_repeats_it(tmp_path):
    """No small instance meets this table, so the proof gets no witness."""
    table = 'vectors = ["v"]\nsets = ["T"]\nscalars = ["k"]\nassume = ["len(T) <= k", "len(T) >= 40"]\n'
    document = r"""
Assume $|T| \le k$.                                                                      % => given
\[ \|v\|_1 = \|v_T\|_1 + \|v_{T^c}\|_1 \]                                                % => proved
"""
    assert mismatches(tmp_path, document, table) == []
