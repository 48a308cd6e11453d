"""The words that say nothing of a symbol beyond what the reader takes from them.

Custom (a matrix is fixed, a covariance symmetric, `H` the hat matrix) speaks only for a symbol that the text
describes in these words. Any other word may be the one that says otherwise.
"""

import re

_GRAMMAR = """
a an the this that these those its their our it they we us one two three each every any all some both other
another such and or but so then thus hence therefore if when whenever where which whose while since because
as of in on to for from with by at into than also again now here there above below before not no non is are
be been being was has have having do does can will shall must let i e g ie eg s th respectively further
furthermore moreover similarly finally first second next just simply always throughout following follows
previous earlier clearly indeed still already well very what how why itself themselves either only even
really actually basically essentially however otherwise else about out up over under between among within
via per thereof whereas although though unless until provided necessarily precisely exactly certainly
obviously naturally typically generally usually formally mathematically equivalently alternatively similar
analogous you your my me them whether should would could may might able did doing done get got go going lets
"""
# The verbs that only join a subject to what is said of it: "is said to be", "is treated as".
_LINKING = "said modeled modelled treated regarded viewed considered described stated referred thought"
_DISCOURSE = """
assume assumed assuming assumption assumptions suppose consider define defined definition denote denotes
denoted call called write written note recall see show shown prove proof obtain get gives give given yields
find take use using used know known unknown satisfy satisfies satisfying exist exists holds hold means
express expressed expression equation equations formula result results theorem lemma example section chapter
property properties fact form term terms case usual standard ordinary classical simple appropriate suitable
conformable compatible compute derive derived multiply multiplying substitute substituting apply applying
equal equals contains containing corresponding associated respect interest notation rearranging rearranged
simplifying expanding solving noting defining defines letting introducing differentiating differentiate
concretely readily easily directly thereby additional several corollary follow found entail entails refers
refer meaning notice want wants wanted need needs consists consisting comprises including includes represent
representing plug plugging writing rewrite rewritten notes quantity quantities way ways problem represents
relating univariate multiplication linearity derivative derivatives partial sums
"""
_ALGEBRA = """
matrix matrices vector vectors scalar scalars number numbers constant constants entry entries element
elements row rows column columns size sizes dimension dimensions dimensional length order real square
symmetric diagonal positive negative definite semidefinite semi nonnegative nonzero zero ones invertible
nonsingular singular inverse full rank orthogonal orthonormal idempotent projection projector identity
transpose trace determinant product sum linear linearly independent combination transformation quadratic
block blocks partition partitioned arbitrary general fixed deterministic nonrandom nonstochastic valued
value values space onto x independence upper lower triangular qr svd cholesky decomposition decompositions
factorization factorisation eigenvalue eigenvalues eigenvector eigenvectors eigendecomposition span spanned
integer integers index indices total whole
"""
_STATISTICS = """
random variable variables mean means variance variances covariance covariances expectation expected
dispersion normal normally gaussian multivariate distribution distributed uncorrelated finite moment moments
model regression design response responses error errors noise coefficient coefficients parameter parameters
observation observations predictor predictors regressor regressors covariate covariates intercept slope
least squares ols estimator estimators estimate unbiased fitted residual residuals hat contrast contrasts
weight weights precision true iid identically outcome outcomes explanatory population
"""
# These may leave a symbol other than plain, but take nothing back that was said of it.
_NARRATION = """
notice observe observing additionally addition consequently likewise specifically particular namely note
noting recalling finally lastly last under want need like would could you your can cannot may did even only
same hard easy easily straightforward directly immediately obviously simplify simplifies simplifying expand
expanding rearrange rearranging rewrite rewriting plug plugging insert inserting combine combining collect
collecting taking computing calculate calculating calculation verify check showing shows proves proved
proving seen step steps line lines side sides left right hand implies imply leads conclude get gets getting
obtained invert inverting eigenvalue eigenvalues eigenvector eigenvectors decomposition bias risk loss
derivation derivative gradient solution solve solving rule definitions identities substitution estimating
writing stuck leverage combined mixed multicollinearity euclidean norm norms prime hadamard kronecker moore
penrose equality make algebraic blue useful important known well often sometimes usually commonly measures
estimates estimated depend depends setting likelihood density lagrange lagrangian hessian continue reason
reasons words putting put together way possible information facts determine determined determining easier
careful carefully remark evaluating evaluate evaluated computed expressing everything regardless inside
class lecture lectures done building built gave know knowing learned discussed mentioned special condition
conditions minimize minimise minimizing minimising minimizer maximize maximise maximizing minimum optimal
objective criterion functions approach method methods idea key main basic further work works working look
looking consider considering turns leading resulting yielding giving cancel cancels cancelling canceling
factor factoring factors dividing adding subtracting multiplies transposing premultiplying equivalent
relationship relation formulas formulae expressions statement claim argument proposition remember recalled
noticed above below third fourth four many more most less much few every once twice back later soon about
points covariances sums products squared square squares root roots times part parts component components
projects projecting subspace null joint marginal continuous discrete probability
"""
_FAMILIAR = frozenset(f"{_GRAMMAR} {_LINKING} {_DISCOURSE} {_ALGEBRA} {_STATISTICS}".split())
_EXPLAINED = _FAMILIAR.union(_NARRATION.split())


def unfamiliar(words: str) -> str:
    """The first word that is not known to be harmless, or nothing."""
    found = re.findall(r"[^\W\d_]+|\ufffc", re.sub(r"@[SDF]\d+", " ", words).lower())
    return next((word for word in found if word not in _FAMILIAR), "")


def unexplained(words: str) -> str:
    """The first word that is neither harmless nor one with which a derivation is told, or nothing."""
    found = re.findall(r"[a-z]{3,}", re.sub(r"@[SDF]\d+", " ", words).lower())
    return next((word for word in found if word not in _EXPLAINED), "")
