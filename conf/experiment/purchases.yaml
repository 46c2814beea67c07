# @package _global_
# The review model for `aspectum purchases`: five stars, from a review's summary and text.
defaults:
  - override /model: logreg
  - override /normaliser: negation
  - override /data: files

model:
  balance: weights

data:
  train: ${oc.env:ASPECTUM_DATA,data}/finefoods/Reviews.first7567.csv
  exclude: ${oc.env:ASPECTUM_DATA,data}/aau/friendships.reviews.txt
  ratings: stars
  test_share: 0.1
  columns:
    title: Summary
