# Words in a timeline's value axis. An axis with none of them, such as pH, is a scale.
time_words: [time, date, year, years, century, centuries, month, months, week, weeks, day, days,
  hour, hours, minute, minutes, second, seconds, age, ago, mya, bce, bc]
# A larger value is earlier.
past_words: [ago, before, mya, bce, bc]
# The symbol of a circuit component whose label has one of these words.
circuit_symbols:
  battery: [battery]
  cell: [cell]
  resistor: [resistor, resistance, heater, load]
  lamp: [lamp, bulb, light]
  switch: [switch]
  capacitor: [capacitor]
  inductor: [inductor, coil]
  diode: [diode, led]
  fuse: [fuse]
  ammeter: [ammeter]
  voltmeter: [voltmeter]
  motor: [motor]
