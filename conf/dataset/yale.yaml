# Yale faces: 165 images of 15 people, 32 x 32 pixels (non-commercial research use).
yale:
  file: yale/Yale_32x32.mat
  url: https://raw.githubusercontent.com/jundongl/scikit-feature/master/skfeature/data/Yale.mat
  sha256: cccd29abd2c520dd5cc8ff7645b422c2bdadd59406a6b6a0239143d9d44afcf3
  reader: mat
