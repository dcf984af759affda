class_name Numbers
## Formats numbers for the screen.


## 12345 becomes "12,345".
static func grouped(value: int) -> String:
	var digits: String = str(value)
	for index: int in range(digits.length() - 3, 0, -3):
		digits = digits.insert(index, ",")
	return digits


## 75 becomes "1:15".
static func clock(seconds: float) -> String:
	return "%d:%02d" % [floori(seconds / 60.0), floori(seconds) % 60]
