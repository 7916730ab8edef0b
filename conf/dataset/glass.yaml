# Glass: 214 fragments of 6 types, the refractive index and 8 oxides.
glass:
  file: glass/glass.data
  url: https://archive.ics.uci.edu/static/public/42/glass+identification.zip
  reader: delimited
  header: false
  columns: [id, RI, Na, Mg, Al, Si, K, Ca, Ba, Fe, type]
  target: type
  drop: [id]
