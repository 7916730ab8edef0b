# Yale faces: 165 images of 15 people, 32 x 32 pixels (non-commercial research use).
yale:
  file: yale/Yale_32x32.mat
  url: http://www.cad.zju.edu.cn/home/dengcai/Data/Yale/Yale_32x32.mat
  reader: mat
