# A model-labelled verdict on each finding, from reading the source: true, false, or null until it is judged.
[]
