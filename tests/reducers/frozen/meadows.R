# Writes meadows.json. tests/support/r_meadows.py runs it, with the table and the file to write.
arguments <- commandArgs(trailingOnly = TRUE)
all <- read.csv(arguments[1], row.names = 1, stringsAsFactors = TRUE)
herbs <- all[, 1:12]
beside <- all[, c("moisture", "soil")]

french <- function(method, active) {
  fit <- method(cbind(beside, active), ncp = 2, quanti.sup = 1, quali.sup = 2, graph = FALSE)
  list(
    first = unname((if (is.null(fit$ind)) fit$row else fit$ind)$coord[1, ]),
    places = unname(rbind(fit$quanti.sup$coord, fit$quali.sup$coord)),
    shares = unname(rbind(fit$quanti.sup$coord^2, fit$quali.sup$eta2))
  )
}
sites <- cmdscale(vegan::vegdist(herbs))
fit <- vegan::envfit(sites, beside, permutations = 0)
adonis <- function(distances, soil = all$soil) {
  found <- vegan::adonis2(distances ~ soil, permutations = 19999)
  c(found$R2[1], found$F[1], found$`Pr(>F)`[1])
}
unit <- as.matrix(herbs / sqrt(rowSums(herbs^2)))
few <- c(1:3, 6:8)
set.seed(1)
jsonlite::write_json(list(
  pca = french(FactoMineR::PCA, herbs), ca = french(FactoMineR::CA, herbs), mca = french(FactoMineR::MCA, all[, 13:15]),
  mds = list(
    first = unname(sites[1, ]), places = unname(rbind(vegan::scores(fit, "vectors"), vegan::scores(fit, "factors"))),
    species = unname(vegan::wascores(sites, herbs, expand = TRUE))
  ),
  permanova = list(
    euclidean = adonis(dist(herbs)), manhattan = adonis(dist(herbs, "manhattan")),
    braycurtis = adonis(vegan::vegdist(herbs)), jaccard = adonis(vegan::vegdist(herbs, "jaccard", binary = TRUE)),
    cosine = adonis(as.dist(1 - tcrossprod(unit))), correlation = adonis(as.dist(1 - cor(t(herbs)))),
    few = adonis(dist(herbs[few, ]), droplevels(all$soil[few]))
  )
), arguments[2], digits = 8)
