name: files
train: null
dev: null  # else dev_share of the training file
test: null  # else test_share of the training file
exclude: null  # a file whose texts are left out
dev_share: 0.1
test_share: 0.2
split_seed: 0
encoding: utf-8
sheet: null  # of a workbook with several
columns:  # only for columns with unusual names
  text: null
  title: null  # read before a whole review's text
  aspect: null
  start: null
  end: null
  label: null
  rating: null
  opinion: null
  category: null
labels: null  # renames labels, as in {0: negative, 1: positive}
ratings: binary  # 1-2 negative, 4-5 positive, 3 left out; or stars, for five classes
rating_scale: null  # the lowest and the highest, as in [1,10]; else by the values
