# Yale faces: 165 images of 15 people, 32 x 32 pixels (non-commercial research use).
yale:
  file: yale/Yale_32x32.mat
  url: https://raw.githubusercontent.com/jundongl/scikit-feature/master/skfeature/data/Yale.mat
  reader: mat
