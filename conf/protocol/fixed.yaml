kind: fixed
