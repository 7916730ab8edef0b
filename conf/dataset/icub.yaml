# iCub grasps: 200 series of 10 objects, 60 taxels, 4 to 24 steps.
icub:
  file: icub_grasp
  url: https://github.com/clear-nus/icub_grasp_dataset/archive/HEAD.zip
  reader: icub
