"""Documents with no table. Each line says after `% =>` what becomes of its last link."""

import re

import pytest
from documents import mismatches, saved

from claims.document.api import lint

pytestmark = pytest.mark.usefixtures("own_cache")

LASSO = r"""
We observe $b = Ax^\circ_0 + z$ with $A \in \mathbb R^{m \times N}$, and solve           % => definition
\[ \hat x \in \arg\min_x \frac12\|b - Ax\|_2^2 + \tau\|x\|_1. \]                         % => definition
Write $h = \hat x - x^\circ_0$ and $T = \operatorname{supp}(x^\circ_0)$.                 % => definition
""".replace(r"x^\circ_0", "x_0")

DOCUMENTS = {
    "a Lasso in other letters": LASSO
    + r"""\begin{lemma} Suppose $\tau \ge 2\|A^\top z\|_\infty$. Then                    % => hypothesis
\[ \|h_{T^c}\|_1 \le 3\|h_T\|_1. \] \end{lemma}                                          % => conditional
\begin{proof} \begin{align}
\frac12\|Ah\|_2^2 &\le z^\top Ah + \tau(\|x_0\|_1 - \|\hat x\|_1) \\                     % => proved
&\le \|A^\top z\|_\infty\|h\|_2 + \tau(\|x_0\|_1 - \|\hat x\|_1) \\                      % => refuted: \|h\|_1 +
&\le \frac\tau2\|h\|_1 + \tau(\|h_T\|_1 - \|h_{T^c}\|_1)                                 % => conditional: (line 4)
\end{align} \end{proof}
""",
    "atoms": r"""
\[ (\psi(a) + c)^2 = \psi(a)^2 + 2c\psi(a) + c^2 \]                                      % => proved
\[ \Phi(a) \le 2\Phi(2a) \]                                                              % => given
\[ \mathbb V[Z] + 2(a + c) = \mathbb V[Z] + 2a + c \]                                    % => alarm: 2a + 2c
\[ \mystery{a + c} = \mystery{a} + c \]                                                  % => given
\[ a \approx c \]                                                                        % => unread: no exact claim
""",
    "named functions": r"""
Let $g(u) = \|u\|_2^2 + 1$ for $u \in \mathbb R^k$.                                      % => definition

\[ g(v + w) \le 2g(v) + 2g(w) \]                                                         % => proved
""",
    "a theorem is no premise of its proof": r"""
\begin{theorem} \[ \|u\|_1 + \|v\|_1 \le 5 \] \end{theorem}                              % => conditional: (line 2)
\begin{proof} \[ 2\|u\|_1 + 2\|v\|_1 \le 10 \] \end{proof}                               % => given
""",
    "citations and reasons": r"""
\section{One} \begin{equation}\label{a} \|u\|_1 \le \|v\|_\infty \end{equation}          % => given
\section{Two} By \eqref{a}, \[ \|u\|_2 \le \|v\|_2. \]                                   % => conditional: (line 1)
\section{Three} Still \[ \|u\|_\infty \le \|v\|_1 + c^2, \]                              % => given
\section{Four} We get \[ 3|c| \le c^2, \]                                                % => conditional: (line 5)
since $c \ge 3$.                                                                         % => given
""",
    "a case ends with its sentence": r"""
If $|c| \le 1$, then $c^2 \le |c|$.                                                      % => conditional
Otherwise, \[ c^2 \ge |c|. \]                                                            % => conditional

Finally, \[ |c|^3 \le 8. \]                                                              % => given
""",
    "a general hypothesis serves for other vectors": r"""
Assume \[ \|Bv\|_2 \ge \gamma\|v\|_2 \quad \text{for all } v. \]                         % => hypothesis
Then \[ \gamma\|p - q\|_2 \le \|B(p - q)\|_2 + \|p\|_2. \]                               % => conditional: (line 1)
""",
    "a weakening is no repair": r"""
Now \[ \|u\|_2^2 + \|v\|_2^2 \le \|u\|_1 + 7 \]                                          % => given
""",
    "a hat is no Lasso": r"""
Consider $y = X\beta + e$. The estimate satisfies                                        % => definition
\[ \|X^\top(y - X\hat\beta)\|_\infty \le n\lambda. \]                                    % => given
""",
    "sorts are inferred": r"""
Let $M \in \mathbb R^{k \times l}$ and $u \in \mathbb R^l$.                              % => definition
\[ \|Mu\|_2^2 = u^\top M^\top Mu \]                                                      % => proved
\[ \|M^\top u\|_2 \ge 0 \]                                                               % => unread: transpose
""",
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_line_ends_as_it_says(tmp_path, name):
    assert mismatches(tmp_path, DOCUMENTS[name], table=None) == []


TRUE = (
    LASSO
    + r"""
<> $\tau \ge 4\|A^\top z\|_\infty$. <> \[ \|h_{T^c}\|_1 \le \frac53\|h_T\|_1. \]

<> $v$ <> $T$. <> \[ \|v\|_1 \le \sqrt{|T|}\|v\|_2. \]

<> \[ \|Ah\|_2^2 = \|h\|_2^2 \] <> \[ \|h\|_2^2 \le 3\tau\|h_T\|_1. \]

<> \[ \|A^\top z\|_\infty \le \tau/8. \]

<> \[ \|b - A\hat x\|_2^2 \le 2\tau\|x_0\|_1. \]
"""
)


@pytest.mark.parametrize("words", ["Suppose that", "Picture a world with", "Wir nehmen an, dass", "假设"])
def test_no_wording_of_a_hypothesis_refutes_a_true_document(tmp_path, words):
    linted = lint(saved(tmp_path, re.sub("% =>.*", "", TRUE).replace("<>", words), table=None))
    assert (linted.unread, [link for link in linted.links if link.status == "refuted"]) == ((), [])
