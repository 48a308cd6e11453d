"""Formulas that have a name, as patterns for `matching`.

An entry begins with its name. After `|` come words in lower case, one of which must stand near the formula.
After `;` come the letters that stand for themselves, the rules of slips that are conventions here (`-sign`)
or that count though the formula is short (`+symbol`), and `brief` if a slip in it is only queried.
A form with `=` needs its left side. One after `also` is right too, but is no model for a slip.
"""

FORMULARY = r"""
the least squares estimator ; -lost-factor
    \hat b = (X'X)^{-1} X' y
    ? (X'X)^{-1} X' y
    also ? (X'X) X' y (X'X)^{-1}
a projection on the columns of a matrix ; -symbol
    ? X (X'X)^{-1} X'
    also ? X (X'X) X'
the residual maker
    I - X (X'X)^{-1} X'
the covariance of the least squares estimator
    Var(\hat b) = \sigma^2 (X'X)^{-1}
    Cov(\hat b) = \sigma^2 (X'X)^{-1}
    Var(\hat b | ?) = \sigma^2 (X'X)^{-1}
the weighted least squares estimator
    ? (X'WX)^{-1} X' W y
    ? (X'V^{-1}X)^{-1} X' V^{-1} y
a sandwich covariance
    ? (X'X)^{-1} X' V X (X'X)^{-1}
    ? (X'X)^{-1} (X' V X) (X'X)^{-1}
    ? (X'X)^{-1} X' V^{-1} X (X'X)^{-1}
    ? (X'WX)^{-1} X' W V W X (X'WX)^{-1}
the instrumental variables estimator | instrument|2sls|two-stage
    ? (Z'X)^{-1} Z' y
    ? (X'Z (Z'Z)^{-1} Z'X)^{-1} X'Z (Z'Z)^{-1} Z' y
the ridge estimator
    ? (X'X + ? I)^{-1} X' y
    ? X' (X X' + ? I)^{-1} y
    ? X (X'X + ? I)^{-1} X'
    also ? (X'X + ? I) X' X
the fitted values of ridge regression ; -symbol
    \hat y = X (X'X + ? I)^{-1} X' y
the shrinkage of ridge regression | ridge|shrink|degrees of freedom
    ? \frac{d^2}{d^2 + \lambda}
    also ? \frac{d}{d^2 + \lambda}
    also ? \frac{d^2}{(d^2 + \lambda)^2}
    also ? \frac{d^2}{d + \lambda}
    also ? \frac{d^4}{d^2 + \lambda}
a residual sum of squares ; -symbol
    ? (y - X b)'(y - X b)
    ? (y - X b)' W (y - X b)
    ? (y - X b)' W^{-1} (y - X b)
the estimate of the error variance ; -lost-sum
    \hat\sigma^2 = \frac{e'e}{n - ?}
    s^2 = \frac{e'e}{n - ?}
    \hat\sigma^2 = \frac{\sum e^2}{n - ?}
    \hat\sigma^2 = \frac{\sum e^2}{n}
    \hat\sigma^2 = \frac{e'e}{n}
    \hat\sigma^2 = \frac{\|e\|^2}{n - ?}
    \hat\sigma^2 = \frac{\|e\|^2}{n}
a Wald statistic ; -symbol
    ? (R b - r)' (? R V R')^{-1} (R b - r)
    ? (R b - r)' (? R (X'X)^{-1} R')^{-1} (R b - r)
the leverage ; h
    h_i = x' (X'X)^{-1} x
    1 + x' (X'X)^{-1} x
    also 1 - x' (X'X)^{-1} x
a standardised residual | residual ; h
    ? \frac{e}{\sigma \sqrt{1 - h}}
    also ? \frac{e}{\sigma^2 (1 - h)}
the error of leaving one out | leave|loocv|cross.valid|press ; h
    ? \frac{e^2}{(1 - h)^2}
    ? \frac{(y - u)^2}{(1 - h)^2}
    also ? \frac{e^2}{1 - h}
    also ? \frac{e}{1 - h}
    also ? \frac{e}{(1 - h)^2}
a residual that is corrected for its leverage | heterosk|heterosc|robust|hc\d ; h
    ? \frac{e^2}{1 - h}
    ? \frac{e^2}{(1 - h)^2}
the adjusted coefficient of determination | adjust ; R
    1 - (1 - R^2) \frac{n - 1}{n - ?}
an F statistic of nested models ; F -lost-factor -symbol
    F = \frac{(a - b) / q}{b / d}
    F = \frac{(a - b) / q}{b}
    also F = \frac{(a - b) / q}{a / d}
    F = \frac{R^2 / q}{(1 - R^2) / d}
the variance inflation factor ; R
    VIF = \frac{1}{1 - R^2}
the slope of a regression line ; -symbol
    ? \frac{\sum (x_i - \bar x)(y_i - \bar y)}{\sum (x_i - \bar x)^2}
    also ? \frac{\sum (x_i - \bar x)(y_i - \bar y)}{(\sum (x_i - \bar x)^2)^2}
the intercept of a regression line
    \hat a = \bar y - b \bar x
a sample mean ; -symbol
    \bar x = \frac{1}{n} \sum x_i
    also \bar x = \sum w x_i
a sample variance
    ? \frac{1}{n - 1} \sum (x_i - \bar x)^2
    also ? \frac{1}{n + 1} \sum (x_i - \bar x)^2
    also ? \frac{1}{n - 2} \sum (x_i - \bar x)^2
    also ? \frac{1}{\sqrt{n - 1}} \sum (x_i - \bar x)^2
    also ? \frac{1}{(n - 1)^2} \sum (x_i - \bar x)^2
a centred sum of squares ; -number
    \sum x_i^2 - n \bar x^2
    \sum x_i y_i - n \bar x \bar y
    also \sum x_i^2 + n \bar x^2
    also \sum x_i x_i - n \bar x \bar x
a sample covariance ; -exponent -number
    ? \sum (x_i - \bar x)(y_i - \bar y)
    also ? \sum (x_i - \bar x)(x_j - \bar x)
    also ? \sum (x_i - \bar x)(x_i - \bar x)
a covariance ; -symbol
    Cov(x, y) = E((x - a)(y - b))
    Cov(x, y) = E((x - a)(y - b)')
    Cov(x, y) = E(x y) - a b
a variance
    Var(x) = E((x - a)^2)
    Var(x) = E(x^2) - a^2
    Var(x | z) = E(x^2 | z) - a^2
    Var(x) = E((x - a)(x - a)')
    Var(x) = E(x x') - a a'
a correlation
    ? \frac{Cov(x, y)}{\sqrt{Var(x) Var(y)}}
    also ? \frac{Cov(x, y)}{Var(x) Var(y)}
the variance of a sum
    Var(x + y) = Var(x) + Var(y) + 2 Cov(x, y)
    Var(x - y) = Var(x) + Var(y) - 2 Cov(x, y)
    Var(a x + b y) = a^2 Var(x) + b^2 Var(y) + 2 a b Cov(x, y)
the variance of a difference of means ; +symbol -exponent
    \frac{v_1^2}{m_1} + \frac{v_2^2}{m_2}
the standard error of a proportion ; -symbol
    ? \sqrt{\frac{p (1 - p)}{n}}
    also ? \frac{p (1 - p)}{n}
a weighted average of two
    t a + (1 - t) b
    also t a - (1 - t) b
    also - t a + (1 - t) b
    also a + (1 - t) b
    also t a + (1 - t) a
the posterior covariance of a linear model | posterior|prior ; -lost-factor
    ? (V^{-1} + ? X'X)^{-1}
    also ? (V^1 + ? X'X)^{-1}
    also ? (V^{-1} + ? X'X)
the posterior mean of a linear model ; -lost-factor -symbol
    m_1 = V_1^1 (V_0^{-1} m_0 + ? X' y)
    m_1 = V_1^{-1} (V_0^1 m_0 + ? X' y)
    also m_1 = V_1^1 (V_0^1 m_0 + ? X' y)
    also m_1 = V_1^{-1} (V_0^{-1} m_0 + ? X' y)
the posterior variance of a normal mean | posterior|prior|precision ; -lost-count
    \frac{1}{a^2} + \frac{n}{\sigma^2}
    also a^2 + \frac{n}{\sigma^2}
    also \frac{1}{a} + \frac{n}{\sigma^2}
the posterior covariance of a Gaussian process | predictive|gaussian process
    A - B' (C + ? I)^{-1} B
    A - B (C + ? I)^{-1} B'
the Kalman gain ; -sign
    ? P H' (H P H' + R)^{-1}
the predicted covariance of a Kalman filter | kalman|filter ; -sign -lost-factor
    A P A' + Q
the covariance of a sum of two linear maps ; -sign -lost-factor -symbol -exponent -number
    A P A' + B Q B' + ?
the update of a Kalman filter | kalman|filter|innovation|observer ; K
    x + K (y - H x)
    (I - K H) P
    (I - K H) P (I - K H)' + K R K'
the smoother of a Kalman filter | smooth|backward
    P + J (Q - R) J'
    also P - J (Q - R) J'
the Riccati equation
    Q + A' P A - A' P B (R + B' P B)^{-1} B' P A
    Q + A' P + P A - P B R^{-1} B' P
the gain of a linear regulator ; -sign
    ? (R + B' P B)^{-1} B' P A
the Woodbury identity
    (A + U C V)^{-1} = A^{-1} - A^{-1} U (C^{-1} + V A^{-1} U)^{-1} V A^{-1}
    (A - U C V)^{-1} = A^{-1} + A^{-1} U (C^{-1} - V A^{-1} U)^{-1} V A^{-1}
    (A + U C U')^{-1} = A^{-1} - A^{-1} U (C^{-1} + U' A^{-1} U)^{-1} U' A^{-1}
    (A + U C^{-1} V)^{-1} = A^{-1} - A^{-1} U (C + V A^{-1} U)^{-1} V A^{-1}
    (A + U V)^{-1} = A^{-1} - A^{-1} U (I + V A^{-1} U)^{-1} V A^{-1}
a Householder reflection | householder|reflect
    I - 2 \frac{u u'}{u'u}
    I - 2 u u'
    z - 2 \frac{u'z}{u'u} u
    also I - u u'
a singular value decomposition | svd|singular value ; U V -exponent -lost-factor -symbol
    A = U D V'
a spectral decomposition ; Lambda -exponent -lost-factor -symbol
    A = Q \Lambda Q'
    also A = Q \Lambda Q^{-1}
a Cholesky factorisation | cholesky ; L -exponent -lost-factor
    ? L L'
    also ? L' L
a Rayleigh quotient
    \frac{x' A x}{x' x}
the inverse of a matrix of two rows
    A^{-1} = \frac{1}{a d - b c} \begin{pmatrix} d & -b \\ -c & a \end{pmatrix}
a step of gradient descent | descent(?!.*ascent) ; -lost-factor -exponent -number
    x_1 = x_0 - ? \nabla
    x = x - ? \nabla
    also f(x) = f(a) + ?
a step of gradient ascent | ascent ; -lost-factor -exponent -number
    x_1 = x_0 + ? \nabla
    also x_1 = x_0 - ? \nabla
a step of Newton's method | newton ; H -lost-factor
    x_1 = x_0 - ? H^{-1} \nabla
    x_1 = x_0 - \frac{f(x_0)}{g(x_0)}
a difference quotient ; +symbol -exponent
    ? \frac{f(x + h) - f(x)}{h}
    ? \frac{f(x + h v) - f(x)}{h}
    ? \frac{f(x + h) - f(x - h)}{2 h}
    also ? \frac{f(x - h) - f(x)}{h}
a second difference
    f(x + h) - 2 f(x) + f(x - h)
a second difference of a series | differenc ; -number
    \nabla^2 x_1 = x_1 - 2 x_2 + x_3
    \Delta^2 x_1 = x_1 - 2 x_2 + x_3
a Taylor expansion ; -lost-factor -symbol
    f(a) + g(a) (x - a) + \frac{1}{2} h(a) (x - a)^2 + ?
    f(a) + \nabla f(a)' (x - a) + \frac{1}{2} (x - a)' H (x - a) + ?
    f(x) = f(a) + g(a) (x - a) + ?
    f(x + h) = f(x) + g(x) h + ?
the solution of a quadratic equation
    \frac{-b \pm \sqrt{b^2 - 4 a c}}{2 a}
a binomial coefficient
    \binom{m}{k} = \frac{m!}{k! (m - k)!}
    ? \frac{m!}{k! (m - k)!}
soft thresholding | threshold|lasso|shrink ; -lost-factor
    ? sign(z) (|z| - ? t)
the softmax function | softmax|multinomial|multiclass
    \frac{\exp(u)}{\sum \exp(v)}
    also \frac{\exp(-u)}{\sum \exp(-v)}
    also \frac{\exp(u)}{\sum \exp(u)}
the stable logarithm of a sum | log.sum.exp|overflow|underflow
    a + \log(\sum \exp(x - a))
the hyperbolic tangent
    \tanh(x) = \frac{\exp(x) - \exp(-x)}{\exp(x) + \exp(-x)}
the log odds | logi|odds ; -symbol
    ? \log(\frac{p}{1 - p})
    also ? \log(\frac{1 - p}{p})
    also ? \log(p (1 - p))
    also ? \log(\frac{\exp(u)}{1 + \exp(u)})
the logistic function | logi|sigmoid ; -number -exponent
    \frac{\exp(u)}{1 + \exp(u)}
    also \frac{\exp(-u)}{1 + \exp(-u)}
the likelihood of a binary outcome ; -exponent -number
    y \log(p) + (1 - y) \log(1 - p)
    - y \log(p) - (1 - y) \log(1 - p)
    \sum y \log(p) + (1 - y) \log(1 - p)
    also - \sum y \log(p) + (1 - y) \log(1 - p)
    ? p^y (1 - p)^{1 - y}
the law of total variance
    Var(y) = E(Var(y | x)) + Var(E(y | x))
the generating function of a normal law ; mu Sigma -sign
    \exp(t \mu + \frac{1}{2} t^2 \sigma^2)
    \exp(t' \mu + \frac{1}{2} t' \Sigma t)
an entropy ; H -exponent -number
    H(?) = - \sum p \log(p)
    H(?) = - \sum p \log(q)
    also H(?) = \sum p \log(\frac{1}{p})
    also H(?) = \sum p \log(\frac{1}{q})
    also H(?) = \sum p \log(\frac{a}{b})
the coefficient of determination ; R -exponent
    R^2 = 1 - \frac{a}{b}
    also R^2 = 1 - \frac{a}{b} ?
the standardised mean ; mu -sign -lost-count
    \frac{\bar x - \mu}{\sigma / \sqrt n}
    also \frac{\bar x - \mu}{\sigma^2 / n}
a Gaussian kernel | kernel|rbf|radial|squared.exponential ; -number
    k(x, y) = ? \exp(-? \|x - y\|^2)
    k(x, y) = ? \exp(-? (x - y)^2)
    also k(x, y) = ? \exp(-? \|x - y\|)
the hinge loss | hinge|svm|support vector ; -exponent
    ? \max (0, 1 - u)
a maximum likelihood estimate | likelihood|mle|\bmap\b ; -lost-factor -exponent -number
    \hat t = \arg\max \sum \log(?)
    \hat t = \arg\max \log(?)
    \hat t = \arg\max \prod ?
    \hat t = \arg\max \sum (a \log(p) + b \log(q))
    \hat t = \arg\min - \sum \log(?)
a least squares fit ; brief -sign -lost-factor -exponent -number
    ? \arg\min \sum (y - u)^2
    ? \arg\min \|y - u\|^2
the Fisher information | fisher|information ; I -lost-factor
    I(t) = - ? E(? \partial^2 \log(?))
    I(t) = - ? E(? \nabla^2 \log(?))
a likelihood ratio statistic | likelihood.ratio|\blrt?\b|deviance|wilks ; L R -sign -exponent
    LR = 2 \log(\frac{a}{b})
    LR = -2 \log(\frac{a}{b})
an information criterion ; C -sign
    AIC = -2 u + 2 k
    also AIC = u + 2 k
    also AIC = u - k
the deviance of a Poisson model | deviance ; -number
    y \log(\frac{y}{m}) - (y - m)
    y \log(\frac{y}{m}) - y + m
    y \log(\frac{y}{m}) + (k - y) \log(\frac{k - y}{k - m})
a Kullback-Leibler divergence ; K L -lost-factor
    KL(p \| q) = \sum p(x) \log(\frac{p(x)}{q(x)})
    KL(p \| q) = - \sum p(x) \log(\frac{q(x)}{p(x)})
the mean squared error
    MSE(?) = Var(?) + Bias(?)^2
    Var(?) + Bias(?)^2 + ?
a Monte Carlo average | monte carlo ; brief -exponent -number
    E(?) = \frac{1}{n} \sum f(x)
a kernel density estimate | kernel ; K
    \hat f(x) = \frac{1}{n h} \sum K(\frac{x - y}{h})
the Metropolis-Hastings ratio ; -lost-factor -symbol
    \frac{p(y) q(x | y)}{p(x) q(y | x)}
the variance of an autoregression | autoregress|ar\(|stationary|autocov ; -symbol
    \frac{\sigma^2}{1 - a^2}
    also ? \frac{\sigma}{\sqrt{1 - a^2}}
    also ? \frac{\sigma^2}{(1 - a)^2}
the autocorrelation of a moving average | moving average|ma\(|autocorr ; theta
    \frac{\theta}{1 + \theta^2}
Hoeffding's inequality | hoeffding ; -number -lost-factor
    ? \exp(-2 n t^2)
    ? \exp(-\frac{2 n t^2}{(b - a)^2})
the mean of a lognormal law | log-?normal
    ? \exp(m + \frac{\sigma^2}{2})
    also ? \exp(m + \sigma^2)
    also ? \exp(m - \sigma^2)
the variance of a beta law
    \frac{a b}{(a + b)^2 (a + b + 1)}
Fisher's transformation | fisher|correlation|tanh
    \frac{1}{2} \log(\frac{1 + r}{1 - r})
Pearson's statistic | pearson|chi|goodness
    \sum \frac{(o - e)^2}{e}
    also \sum \frac{(o - e)^2}{e^2}
    also \sum \frac{(o - e)^2}{o}
the Kaplan-Meier estimator | kaplan|surviv
    \prod (1 - \frac{d}{r})
weighting by the propensity | propensity|ipw|inverse.prob
    \frac{d y}{e} - \frac{(1 - d) y}{1 - e}
    also \frac{d y}{e} + \frac{(1 - d) y}{1 - e}
the Ljung-Box statistic
    n (n + 2) \sum \frac{r^2}{n - k}
a temporal difference | temporal|q-learning|sarsa ; gamma -lost-factor
    r + \gamma a - b
the cosine of an angle
    \cos(t) = \frac{x'y}{\|x\| \|y\|}
a quadratic form ; -sign -exponent
    ? (x - m)' W (x - m)
    ? (x - m)' W^{-1} (x - m)
    ? (x - m) (x - m)'
    also ? (x - m)' (x - m)
the normal equations
    X'X b = X' y
    (X'X) b = X' y
    (X'X + ? I) b = X' y
the covariance of the ridge estimator
    ? (X'X + ? I)^{-1} X'X (X'X + ? I)^{-1}
the working response of reweighted least squares | reweight|irls|working|newton ; W
    u + W^{-1} (y - m)
a linear discriminant | discriminant|lda
    x' V^{-1} m - \frac{1}{2} m' V^{-1} m + \log(p)
    - \frac{1}{2} \log(|V|) - \frac{1}{2} (x - m)' V^{-1} (x - m) + \log(p)
generalised cross-validation | gcv|generali[sz]ed cross
    ? (1 - \frac{tr(S)}{n})^{-2}
the posterior mean of a normal mean | posterior|prior
    \frac{\frac{m}{t^2} + \frac{n \bar y}{\sigma^2}}{\frac{1}{t^2} + \frac{n}{\sigma^2}}
the Sherman-Morrison formula
    (A + u v')^{-1} = A^{-1} - \frac{A^{-1} u v' A^{-1}}{1 + v' A^{-1} u}
    (A - u v')^{-1} = A^{-1} + \frac{A^{-1} u v' A^{-1}}{1 - v' A^{-1} u}
    (A + u u')^{-1} = A^{-1} - \frac{A^{-1} u u' A^{-1}}{1 + u' A^{-1} u}
    (A - u u')^{-1} = A^{-1} + \frac{A^{-1} u u' A^{-1}}{1 - u' A^{-1} u}
the variance of a difference of proportions
    \frac{p (1 - p)}{a} + \frac{q (1 - q)}{b}
    also \frac{p (1 - p)}{a} + \frac{p (1 - p)}{b}
the variance of a fitted line ; -symbol
    \frac{1}{n} + \frac{(u - \bar x)^2}{S} + ?
    \frac{1}{n} + \frac{(u - \bar x)^2}{\sum (x_i - \bar x)^2} + ?
    \frac{1}{n} + \frac{\bar x^2}{\sum (x_i - \bar x)^2}
the square of a sum of vectors
    \|x + y\|^2 = \|x\|^2 + 2 \langle x, y \rangle + \|y\|^2
    \|x - y\|^2 = \|x\|^2 - 2 \langle x, y \rangle + \|y\|^2
    \|x + y\|^2 = \|x\|^2 + 2 x'y + \|y\|^2
    \|x - y\|^2 = \|x\|^2 - 2 x'y + \|y\|^2
scaled attention ; Q K
    \frac{Q K'}{\sqrt d}
a step of a diffusion | diffus|noise
    \sqrt{a} x + \sqrt{1 - a} e
a standardised variable | standardi|z.score ; mu
    z = \frac{x - \mu}{\sigma}
a Euclidean distance | euclid
    d = \sqrt{\sum (x_i - y_i)^2}
    also d = \sum (x_i - y_i)^2
a sum of squared errors ; R M S E -number
    RSS = \sum (y_i - u)^2
    SSE = \sum (y_i - u)^2
    RSS = \sum (y_i - a - b x_i)^2
    MSE = \frac{1}{n} \sum (y_i - u)^2
    RMSE = \sqrt{\frac{1}{n} \sum (y_i - u)^2}
a sample correlation ; -symbol
    \frac{\sum (x_i - \bar x)(y_i - \bar y)}{\sqrt{\sum (x_i - \bar x)^2 \sum (y_i - \bar y)^2}}
the Frobenius norm | frobenius
    \|A\|^2 = \sum a_i^2
"""
