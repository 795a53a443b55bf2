# Writes surveys.json. tests/support/r_surveys.py runs it, with a folder of tables and the file to write.
arguments <- commandArgs(trailingOnly = TRUE)
read_table <- function(name) {
  read.csv(file.path(arguments[1], paste0(name, ".csv")), na.strings = "", stringsAsFactors = TRUE)
}
plain <- function(x) unname(unclass(as.matrix(x))[, , drop = FALSE])
first_rows <- function(x) plain(x)[1:5, , drop = FALSE]
invisible(loadNamespace("GPArotation"))

of_rows <- function(fit, rows) list(
  eigenvalues = unname(fit$eig[, 1]), shares = unname(fit$eig[, 2]) / 100, coordinates = first_rows(rows$coord),
  row_contributions = first_rows(rows$contrib), row_squared_cosines = first_rows(rows$cos2)
)
of_categories <- function(x) list(
  categories = plain(x$coord), contributions = plain(x$contrib), squared_cosines = plain(x$cos2)
)

mca <- function(x) {
  fit <- FactoMineR::MCA(x, ncp = 3, graph = FALSE)
  excess <- (ncol(x) / (ncol(x) - 1) * pmax(fit$eig[, 1] - 1 / ncol(x), 0))^2
  c(of_rows(fit, fit$ind), of_categories(fit$var),
    list(eta_squared = plain(fit$var$eta2), corrected_shares = unname(excess / sum(excess))[1:3]))
}

ca <- function(x) {
  fit <- FactoMineR::CA(x, ncp = 3, graph = FALSE)
  test <- suppressWarnings(chisq.test(x))
  c(of_rows(fit, fit$row), of_categories(fit$col),
    list(chi2 = unname(test$statistic), df = unname(test$parameter), p_value = test$p.value))
}

famd <- function(x) {
  fit <- FactoMineR::FAMD(x, ncp = 3, graph = FALSE)
  c(of_rows(fit, fit$ind), of_categories(fit$quali.var), list(
    eta_squared = plain(fit$var$coord[names(x), ]), correlations = plain(fit$quanti.var$coord),
    number_contributions = plain(fit$quanti.var$contrib), number_squared_cosines = plain(fit$quanti.var$cos2)
  ))
}

items <- read_table("items")
factors <- function(x, extraction, rotation, r = cor(x), scored = TRUE) {
  fit_of <- function(rotate) {
    if (extraction == "pc") psych::principal(r, 3, rotate = rotate, n.obs = nrow(x))
    else psych::fa(r, 3, fm = extraction, rotate = rotate, n.obs = nrow(x), scores = "regression")
  }
  fit <- fit_of(rotation)
  found <- list(
    eigenvalues = eigen(r)$values, loadings = plain(fit$loadings), communalities = unname(fit$communality),
    ss_loadings = unname(fit$Vaccounted[1, ]), unrotated_ss = unname(fit_of("none")$Vaccounted[1, ])
  )
  if (!scored) return(found)
  scores <- scale(x[complete.cases(x), ], colMeans(x, na.rm = TRUE), sapply(x, sd, na.rm = TRUE)) %*% fit$weights
  composite <- drop(scores %*% found$ss_loadings / sum(found$ss_loadings))
  found <- c(found, list(
    score_coefficients = plain(fit$weights), scores = first_rows(scores), composite = unname(composite[1:5]),
    msa = unname(psych::KMO(r)$MSAi), kmo = psych::KMO(r)$MSA,
    omega = sapply(1:3, function(factor) {
      own <- apply(abs(fit$loadings), 1, which.max) == factor & abs(fit$loadings[, factor]) >= 0.3
      if (sum(own) < 3) NA else psych::omega(r[own, own], 1, plot = FALSE)$omega.tot
    })
  ))
  # Unrotated factors gather unrelated items, for which one factor, and so omega, is not identified.
  if (rotation == "none") found$omega <- NULL
  if (extraction != "pc") found <- c(found, list(chi2 = fit$STATISTIC, tli = fit$TLI, rmsr = fit$rms))
  found
}
polychoric <- function(x) psych::polychoric(x, correct = 0, global = FALSE, progress = FALSE)$rho
gappy <- read_table("gappy_items")
unlike <- read_table("unlike_items")
few <- read_table("few_items")

found <- list(
  versions = sapply(c("base", "psych", "GPArotation", "FactoMineR"), function(name) {
    as.character(packageVersion(name))
  }, simplify = FALSE),
  mca = mca(read_table("answers")), gappy_mca = mca(read_table("gappy_answers")),
  ca = ca(read_table("counts")), famd = famd(read_table("mixed")),
  spearman = factors(items, "minres", "varimax", cor(items, method = "spearman")),
  polychoric = factors(unlike, "minres", "varimax", polychoric(unlike)),
  pairwise_pearson = factors(gappy, "minres", "varimax", cor(gappy, use = "pairwise")),
  pairwise_spearman = factors(gappy, "minres", "varimax", cor(gappy, use = "pairwise", method = "spearman")),
  pairwise_polychoric = factors(gappy, "minres", "varimax", polychoric(gappy)),
  smoothed = factors(few, "pc", "varimax", polychoric(few), scored = FALSE)
)
for (extraction in c("pc", "minres")) for (rotation in c("none", "varimax", "promax", "oblimin")) {
  found[[paste(extraction, rotation, sep = "_")]] <- factors(items, extraction, rotation)
}
jsonlite::write_json(found, arguments[2], digits = I(7), auto_unbox = TRUE, na = "null")
