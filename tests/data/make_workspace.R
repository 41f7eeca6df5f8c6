# Writes untidy_workspace.RData: a small model among the things that real workspaces hold.
# Usage: Rscript make_workspace.R
fit <- structure(
  list(
    beta = list(logbeta = list(log(rbind(c(0.5, 0.3, 0.2), c(0.1, 0.2, 0.7))))),
    vocab = c(iconv("caf\u00e9", "UTF-8", "latin1"), "\u6cb3\u6d41", "NA"),
    settings = list(dim = list(wcounts = data.frame(Group.1 = 1:3, x = c(4L, 2L, 4L))))
  ),
  class = "STM"
)
out <- list(
  documents = list(text = rbind(1:2, c(3L, 2L)), text = rbind(c(1L, 3L), c(1L, 4L))),
  vocab = fit$vocab
)
compiled <- compiler::cmpfun(function(x) for (i in x) print(i + 1))
regression <- glm(am ~ wt, binomial(), mtcars)
vectorised <- Vectorize(function(a, b) a + b)
inlined <- compiler::cmpfun(as.function(list(as.call(list(compiled, 1)))))
package <- as.environment("package:stats")
bytes <- as.raw(1:9)
scores <- structure(c(0.5, 7), levels = "a")
for (i in 1:1200) assign(paste0("x", i), i)
processed <- list(documents = list(rbind(1L, 9L)), vocab = "pruned")
cache <- new.env()
cache$self <- cache
fits <- list(k2 = fit)
rm(fit)
save.image("untidy_workspace.RData", compress = "xz")
