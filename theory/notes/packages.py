"""The macros of plain TeX and of common packages, in standard LaTeX. An author's own override them."""

from functools import cache

from theory.notes.definitions import Macros
from theory.notes.expansion import Definitions

# These mean one thing wherever they are known, so they need no `\usepackage`.
_ALWAYS = r"""
\def\pmatrix#1{\begin{pmatrix}#1\end{pmatrix}} \def\matrix#1{\begin{matrix}#1\end{matrix}}
\def\cases#1{\begin{cases}#1\end{cases}} \def\eqalign#1{\begin{aligned}#1\end{aligned}}
\def\displaylines#1{\begin{gathered}#1\end{gathered}} \def\cr{\\} \def\crcr{} \def\noalign#1{}
\def\root#1\of#2{\sqrt[#1]{#2}} \def\buildrel#1\over#2{\overset{#1}{#2}}
\def\mathchoice#1#2#3#4{#1} \def\hfil{} \def\enskip{\ } \def\medspace{\ } \def\thickspace{\ } \def\nobreak{}
\def\negmedspace{} \def\negthickspace{} \def\unboldmath{} \def\delimsize{} \def\begingroup{} \def\endgroup{}
\def\bgroup{} \def\egroup{} \def\mathinner{} \def\mathpunct{} \def\vcentcolon{:} \def\par{} \def\indent{}
\def\setlength#1#2{} \def\addtocounter#1#2{} \def\setcounter#1#2{} \def\stepcounter#1{} \def\index#1{}
\def\scalebox#1#2{#2} \def\resizebox#1#2#3{#3} \def\raisebox#1#2{#2} \def\rlap#1{#1} \def\llap#1{#1}
\def\mathlarger#1{#1} \def\mathsmaller#1{#1} \def\cramped#1{#1} \def\adjustlimits{}
\def\mathcolor#1#2{#2} \def\fcolorbox#1#2#3{#3} \def\Aboxed#1{#1} \def\style#1#2{#2}
\newcommand\MoveEqLeft[1][]{} \newcommand\bbox[2][]{#2} \newcommand\smashoperator[2][]{#2}
\def\splitfrac#1#2{#1#2} \def\splitdfrac#1#2{#1#2}
\def\dbinom{\binom} \def\tbinom{\binom} \def\dag{\dagger} \def\mathbold{\mathbf} \def\mathbfup{\mathbf}
\def\mathup{\mathrm} \def\symup{\mathrm} \def\bfseries{\bf} \def\operatornamewithlimits{\operatorname}
\def\dotsm{\cdots} \def\dotso{\ldots} \def\dotsi{\cdots} \def\ldotp{.} \def\cdotp{\cdot} \def\centerdot{\cdot}
\def\Perp{\perp\!\!\!\perp} \def\Vbar{\Perp} \def\upmodels{\Perp} \def\IEEEnonumber{} \def\IEEEyesnumber{}
\newcommand\xlongequal[2][]{\overset{#2}{=}} \def\eqqcolon{=:} \def\coloneqq{:=}
"""
_PHYSICS = r"""
\NewDocumentCommand\qty{g}{\IfValueT{#1}{\left\{#1\right\}}} \let\quantity\qty
\def\pqty#1{\left(#1\right)} \def\bqty#1{\left[#1\right]} \def\Bqty#1{\left\{#1\right\}}
\def\vqty#1{\left|#1\right|} \let\abs\vqty \def\norm#1{\left\|#1\right\|}
\NewDocumentCommand\mqty{d() o d|| g}{\IfValueT{#1}{\pmqty{#1}}\IfValueT{#2}{\bmqty{#2}}
    \IfValueT{#3}{\vmqty{#3}}\IfValueT{#4}{\begin{matrix}#4\end{matrix}}} \let\smqty\mqty
\def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}} \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}}
\def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}} \let\mdet\vmqty
\def\vb#1{\mathbf{#1}} \def\va#1{\vec{#1}} \def\vu#1{\hat{\mathbf{#1}}} \def\vdot{\cdot} \def\grad{\nabla}
\def\tr{\operatorname{tr}} \def\Tr{\operatorname{Tr}} \def\rank{\operatorname{rank}} \let\trace\tr
\NewDocumentCommand\dd{o}{\mathrm{d}\IfValueT{#1}{^{#1}}}
\NewDocumentCommand\physics@ratio{m s o m g g}{\IfValueTF{#6}{\frac{#1^2 #4}{#1 #5 #1 #6}}
    {\frac{#1\IfValueT{#3}{^{#3}} \IfValueT{#5}{#4}}{#1 \IfValueTF{#5}{#5}{#4}\IfValueT{#3}{^{#3}}}}}
\def\dv{\physics@ratio{\mathrm{d}}} \def\pdv{\physics@ratio\partial}
\let\derivative\dv \let\partialderivative\pdv \let\pderivative\pdv
\def\qq#1{\quad\text{#1}\quad} \def\qc{,\quad} \def\qand{\qq{and}} \def\qif{\qq{if}} \def\qfor{\qq{for}}
\def\flatfrac#1#2{#1/#2} \def\order#1{\mathcal{O}\left(#1\right)} \def\expval#1{\langle#1\rangle}
\NewDocumentCommand\ip{s m g}{\langle#2,\IfValueTF{#3}{#3}{#2}\rangle} \let\innerproduct\ip
"""
_COMMATH = r"""
\newcommand\del[2][]{\left(#2\right)} \newcommand\sbr[2][]{\left[#2\right]}
\newcommand\cbr[2][]{\left\{#2\right\}} \newcommand\abs[2][]{\left|#2\right|}
\newcommand\norm[2][]{\left\|#2\right\|} \def\dif{\mathrm{d}}
\NewDocumentCommand\pd{o m m}{\frac{\partial\IfValueT{#1}{^{#1}} #2}{\partial #3\IfValueT{#1}{^{#1}}}}
\NewDocumentCommand\od{o m m}{\frac{\dif\IfValueT{#1}{^{#1}} #2}{\dif #3\IfValueT{#1}{^{#1}}}}
\let\dpd\pd \let\dod\od
"""
_SOURCES = {"": _ALWAYS, "physics": _PHYSICS, "commath": _COMMATH}


@cache
def macros_of(package: str = "") -> Macros:
    """Of a package that is not in the project, or with no name those that every document has."""
    return Definitions(_SOURCES.get(package, ""), {}).run_all()
