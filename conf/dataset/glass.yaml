# Glass: 214 fragments of 6 types, the refractive index and 8 oxides.
glass:
  file: glass/glass.data
  url: https://archive.ics.uci.edu/static/public/42/glass+identification.zip
  sha256: dd67373f4baf2807345df02cbfef2093d342e61ad0d82a4fb79af43ef8ce449d
  reader: delimited
  header: false
  columns: [id, RI, Na, Mg, Al, Si, K, Ca, Ba, Fe, type]
  target: type
  drop: [id]
