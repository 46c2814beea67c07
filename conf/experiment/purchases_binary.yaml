# @package _global_
# Naive Bayes on positive and negative reviews, for `aspectum purchases`.
defaults:
  - override /model: naive_bayes
  - override /normaliser: negation
  - override /data: files

data:
  train: ${oc.env:ASPECTUM_DATA,data}/finefoods/Reviews.first7567.csv
  exclude: ${oc.env:ASPECTUM_DATA,data}/aau/friendships.reviews.txt
  ratings: binary
  test_share: 0.1
  columns:
    title: Summary
