"""The spellings of LaTeX mathematics, by what they mean."""


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _meaning(**spellings: str) -> dict[str, str]:
    return {command: meaning for meaning, names in spellings.items() for command in _commands(names)}


_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)
LETTERS = {f"\\{prefix}{name}": name for name in _GREEK.split() for prefix in ("", "var", "up")}
INDEX_LETTERS = "ijklt"
DIFFERENCES = ("delta", "Delta", "d")  # the letters that may be operators on the symbol after them
_NAMES_OF_LETTERS = frozenset(LETTERS.values())
FONTS = _meaning(
    bold="mathbf boldsymbol bm pmb bold symbf mathbfit symbfit textbf vec overrightarrow underline utilde "
    "undertilde",
    cal="mathcal mathscr mathfrak",
    bb="mathbb mathds Bbb mathbbm",
    plain="mathit mathnormal",
)
SWITCHES = _meaning(bold="bf boldmath", cal="cal", upright="rm sf tt", plain="it mit")
UPRIGHT = _commands("mathrm mathsf mathtt operatorname")
TEXT = _commands(
    "text textrm textit textsf texttt textnormal textup textsc textsl mbox hbox emph intertext shortintertext"
)
ACCENTS = _meaning(
    hat="hat widehat", tilde="tilde widetilde", bar="bar overline widebar", dot="dot", ddot="ddot",
    check="check widecheck", breve="breve",
)  # fmt: skip
FRACTIONS = _commands("frac dfrac tfrac cfrac nicefrac sfrac")
SIZING = _commands("left right middle mleft mright") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
IGNORED = {" ", "~", "$", "\\ ", "\\\n", "\\\t", "\\[", "\\]"} | _commands(
    ", ; : ! > / displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag tiny "
    "scriptsize footnotesize small normalsize large Large LARGE huge Huge hline hfill "
    "thinspace enspace space "
    "allowbreak pause qedhere xspace strut mathstrut relax protect centering displaybreak negthinspace "
    "noindent smallskip medskip bigskip qed blacksquare square Box checkmark slshape itshape selectfont"
)
DROPPED = _commands(
    "label tag phantom hphantom vphantom color vspace eqref ref cline footnote mspace textcolor colorbox "
    "class cssId htmlClass fontfamily require marginnote marginpar index"
)  # each with its first argument
TRANSPARENT = _commands(
    "ensuremath mathop mathbin mathrel mathord mathopen mathclose boxed smash lefteqn cancel bcancel xcancel "
    "alert mathclap mathllap mathrlap only uncover onslide visible shoveleft shoveright fbox"
)
BRACES = _commands("underbrace overbrace underbracket overbracket")
STACKED = _commands("overset stackrel underset")
ROWS = {  # the environments that only arrange formulas
    *("equation", "align", "aligned", "alignat", "alignedat", "flalign", "eqnarray", "IEEEeqnarray"),
    *("gather", "gathered", "multline", "multlined", "split", "subequations", "displaymath", "math"),
    *("dmath", "empheq", "subarray", "tabular"),
}
MATRICES = {
    **dict.fromkeys(("matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "array"), "block"),
    **dict.fromkeys(("psmallmatrix", "bsmallmatrix"), "block"),
    "vmatrix": "det",
}
SYNONYMS = {
    **dict.fromkeys(_commands("le leq leqslant preceq preccurlyeq leqq"), "<="),
    **dict.fromkeys(_commands("ge geq geqslant succeq succcurlyeq geqq"), ">="),
    **dict.fromkeys(_commands("lt prec"), "<"),
    **dict.fromkeys(_commands("gt succ"), ">"),
    **dict.fromkeys(_commands("ne neq"), "!="),
    **dict.fromkeys(_commands("coloneqq coloneq triangleq equiv doteq defeq eqqcolon eqdef"), ":="),
    **dict.fromkeys(_commands("Rightarrow Longrightarrow implies therefore"), "=>"),
    **dict.fromkeys(
        _commands("Leftrightarrow Longleftrightarrow iff longleftrightarrow leftrightarrow"), "<=>"
    ),
    **dict.fromkeys(_commands("approx simeq cong asymp"), "\\approx"),
    **dict.fromkeys(_commands("to rightarrow longrightarrow mapsto xrightarrow leftarrow gets"), "\\to"),
    **dict.fromkeys(_commands("dots ldots cdots vdots ddots dotsc dotsb hdots"), "\\dots"),
    **dict.fromkeys(_commands("vert mid lvert rvert"), "|"),
    **dict.fromkeys(_commands("Vert lVert rVert parallel"), "\\|"),
    **dict.fromkeys(_commands("quad qquad"), "\\quad"),
    **dict.fromkeys(_commands("cr newline"), "\\\\"),
    **dict.fromkeys(_commands("ast star"), "*"),
    "\\lbrack": "[",
    "\\rbrack": "]",
    "\\lbrace": "\\{",
    "\\rbrace": "\\}",
    "\\thicksim": "\\sim",
    "\\lparen": "(",
    "\\rparen": ")",
    "\\colon": ":",
    "\\intercal": "\\top",
    "\\circ": "\\odot",
}
CLOSERS = {"(": ")", "[": "]", "\\{": "\\}", "\\langle": "\\rangle"}
ORDERS = frozenset({"<=", ">=", "<", ">"})
# `?=` is an equality that is required, as in \overset{!}{=}.
RELATIONS = ORDERS | {"=", ":=", "?=", "!="} | _commands("sim in approx propto to subset subseteq perp ll gg")
ARROWS = frozenset({"=>", "<=>"})
TIMES = _commands("cdot times") | {"*"}
OPERATORS = TIMES | {"+", "-", "/"} | _commands("otimes odot pm")

# Words, in lower case, and the function of the claim language that each is.
FUNCTIONS = {
    **dict.fromkeys(("e", "ex", "expect", "expectation", "ev"), "E"),
    **dict.fromkeys(("var", "v", "variance", "vcov"), "Var"),
    **dict.fromkeys(("cov", "covar"), "Cov"),
    **dict.fromkeys(("tr", "trace", "spur"), "tr"),
    **dict.fromkeys(("rank", "rk"), "rank"),
    "det": "det",
    "diag": "diag",
    "vec": "vec",
    "bias": "Bias",
    "mse": "MSE",
    "msem": "MSEM",
}
ANGLES = frozenset({"sin", "cos", "tan", "sec", "csc", "cot", "arcsin", "arccos", "arctan"})
SCALAR_FUNCTIONS = ANGLES | {"exp", "log", "ln", "sinh", "cosh", "tanh", "logit"}
BINOMIALS = _commands("binom dbinom tbinom")
BEYOND = {
    "\\infty": "a limit",
    "\\dots": "dots",
    "\\cases": "a choice of cases",
    "\\pm": "a choice of signs",
}
# What the usual macros mean where their definitions are in a file that was not given.
USUAL_BOLD = _commands("bs mb mbf vect mat matr mx bvec vb boldsym bsym")
TRANSPOSES = frozenset({"T", "top", "prime", "t", "'", "tr", "trans", "transpose", "tp", "transp"})


def is_letter(token: str) -> bool:
    """Whether it is a Latin letter, or the name of a Greek one."""
    return (len(token) == 1 and token.isalpha()) or token in _NAMES_OF_LETTERS
