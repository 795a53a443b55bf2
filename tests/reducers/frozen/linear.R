# Writes linear.json. tests/support/r_results.py runs it, with a folder of tables and the file to write.
arguments <- commandArgs(trailingOnly = TRUE)
read_table <- function(name) as.matrix(read.csv(file.path(arguments[1], paste0(name, ".csv")), header = FALSE))
values_of <- function(name) read_table(name)[, -1]
plain <- function(x) unname(unclass(as.matrix(x))[, , drop = FALSE])
first_rows <- function(x) plain(x)[1:3, , drop = FALSE]
each <- function(names, f) sapply(names, f, simplify = FALSE)
invisible(loadNamespace("GPArotation"))

pca <- function(name, standardise) {
  base <- prcomp(values_of(name), scale. = standardise)
  french <- FactoMineR::PCA(values_of(name), scale.unit = standardise, ncp = 3, graph = FALSE)
  list(
    variances = base$sdev^2, loadings = plain(base$rotation[, 1:3]), scores = first_rows(base$x[, 1:3]),
    correlations = plain(french$var$cor), contributions = plain(french$var$contrib),
    squared_cosines = plain(french$var$cos2),
    row_contributions = first_rows(french$ind$contrib), row_squared_cosines = first_rows(french$ind$cos2)
  )
}

by_factanal <- function(name, factors, rotation) {
  fit <- factanal(values_of(name), factors, rotation = rotation)
  list(loadings = plain(fit$loadings), uniquenesses = unname(fit$uniquenesses),
       chi2 = unname(fit$STATISTIC), df = fit$dof, p_value = unname(fit$PVAL))
}

by_psych <- function(name, factors, extraction, rotation) {
  fit <- psych::fa(values_of(name), factors, fm = extraction, rotate = rotation, scores = "regression")
  found <- list(
    loadings = plain(fit$loadings), scores = first_rows(fit$scores), ss_loadings = unname(fit$Vaccounted[1, ]),
    communalities = unname(fit$communality), chi2 = fit$STATISTIC, df = fit$dof, p_value = fit$PVAL,
    rmsea = unname(fit$RMSEA[1]), rmsea_low = unname(fit$RMSEA[2]), rmsea_high = unname(fit$RMSEA[3]),
    tli = fit$TLI, rmsr = fit$rms, bic = fit$BIC
  )
  if (!is.null(fit$Phi)) found$factor_correlations <- plain(fit$Phi)
  found
}

factor_analysis <- function(name, factors, rotations = c("none", "varimax", "promax", "oblimin")) {
  x <- values_of(name)
  bartlett <- psych::cortest.bartlett(cor(x), nrow(x))
  list(
    data = list(factors = factors, eigenvalues = eigen(cor(x))$values, kmo = psych::KMO(x)$MSA,
                bartlett_chi2 = bartlett$chisq, bartlett_df = bartlett$df),
    factanal = each(setdiff(rotations, "oblimin"), function(r) by_factanal(name, factors, r)),
    # psych spells factanal's promax with a capital.
    ml = each(rotations, function(r) by_psych(name, factors, "ml", sub("promax", "Promax", r))),
    pa = each(rotations, function(r) by_psych(name, factors, "pa", r))
  )
}

survey_alphas <- function() {
  x <- values_of("survey")
  x[, c(4, 8, 12)] <- 6 - x[, c(4, 8, 12)]
  list(alphas = sapply(1:3, function(trait) psych::alpha(x[, seq(trait, 15, 3)])$total$raw_alpha))
}

lda <- function(name) {
  groups <- factor(read_table(name)[, 1])
  fit <- MASS::lda(values_of(name), groups)
  list(
    scalings = plain(fit$scaling), singular_values = fit$svd, scores = first_rows(predict(fit)$x),
    training_accuracy = mean(predict(fit)$class == groups),
    cv_accuracy = mean(MASS::lda(values_of(name), groups, CV = TRUE)$class == groups),
    wilks_lambda = summary(manova(values_of(name) ~ groups), test = "Wilks")$stats[1, 2]
  )
}

packages <- c("base", "psych", "GPArotation", "MASS", "FactoMineR")
jsonlite::write_json(list(
  versions = each(packages, function(name) as.character(packageVersion(name))),
  pca = each(c("wine", "cancer"), function(name) list(raw = pca(name, FALSE), standard = pca(name, TRUE))),
  fa = list(
    wine = factor_analysis("wine", 3), survey = factor_analysis("survey", 3),
    diabetes = factor_analysis("diabetes", 4, "varimax"), long_survey = factor_analysis("long_survey", 5, "oblimin")
  ),
  survey = survey_alphas(),
  lda = each(c("wine", "cancer", "diabetes", "survey"), lda)
), arguments[2], digits = I(8), auto_unbox = TRUE)
