# Writes the files beside it, which hold what only R itself can save. Run: Rscript make.R
long_id <- function(low) {  # as the bit64 package stores 2^60 + low
  readBin(as.raw(c(low, 0, 0, 0, 0, 0, 0, 16)), "double", endian = "little")
}
events <- data.frame(
  time = as.Date(c("2009-03-31", "2017-02-07")),
  sent = as.POSIXct(c("2009-03-31 23:30", "2017-02-07 00:30"), tz = "America/New_York"),
  node = factor(c("007", "Núñez"))
)
events$item <- structure(c(long_id(1), long_id(2)), class = "integer64")
saveRDS(events, "events.rds")

ids <- c("b", "a")
cube <- array(c(0, 1, 2, 0, 0, 3, NA, 0), c(2, 2, 2), list(ids, ids, c("2010", "2011")))
bills <- array(c(1:5, NA, 7:12), c(2, 3, 2), list(ids, c("x", "y", "z"), c("2010", "2011")))
frame <- data.frame(x = 1:2, y = 3:4, z = c(5L, NA), row.names = ids)
save(cube, bills, frame, file = "arrays.rda")
