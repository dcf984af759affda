extends TestCase
## What is public is promised for good. docs/development.md says how to record an addition.

const Classes = preload("../classes.gd")
const SNAPSHOT = "tests/godot/addon/promises/api_snapshot.txt"


func test_the_api_is_the_one_promised():
	var current := []
	for type in Classes.names():
		current += _describe(type).map(func(line): return "%s %s" % [type, line])
	var promised := Array(FileAccess.get_file_as_string(checkout_path(SNAPSHOT)).split("\n", false))
	var added := current.filter(func(line): return not line in promised)
	if OS.get_environment("SHAMBLE_RECORD"):
		promised += added
		promised.sort()
		FileAccess.open(checkout_path(SNAPSHOT), FileAccess.WRITE).store_line("\n".join(promised))
	else:
		assert_eq(added, [], "additions that are not recorded")
	for line in promised:
		var is_kept: bool = line in current or current.any(_only_adds_options.bind(line))
		assert_true(is_kept, "this has gone or changed: " + line)


func test_an_optional_argument_may_be_added_and_nothing_else():
	var promised := "A func f(int, Vector2 = Vector2(0, 0)) -> int"
	for kept in [
		"A func f(int, Vector2 = Vector2(0, 0), int = 0) -> int",
		"A func f(int, Vector2 = Vector2(0, 0), Vector2 = Vector2(1, 2), bool = true) -> int",
	]:
		assert_true(_only_adds_options(kept, promised), kept)
	assert_true(_only_adds_options("A func f(int = 0) -> int", "A func f() -> int"))
	for broken in [
		"A func f(int, Vector2 = Vector2(0, 0), int) -> int",
		"A func f(int, Vector2 = Vector2(0, 0), int = 0) -> float",
		"A func f(int, Vector2 = Vector2(1, 0), int = 0) -> int",
		"A func f(int, Vector2, int = 0) -> int",
		"A func f(float, Vector2 = Vector2(0, 0), int = 0) -> int",
		"A func f(int, int = 0, Vector2 = Vector2(0, 0)) -> int",
		"A func f(int) -> int",
		"B func f(int, Vector2 = Vector2(0, 0), int = 0) -> int",
	]:
		assert_false(_only_adds_options(broken, promised), broken)
	assert_false(_only_adds_options("A func f(int, int = 0) -> int", "A func f() -> int"))
	assert_false(_only_adds_options("A func f(int = 10) -> int", "A func f(int = 1) -> int"))
	assert_false(_only_adds_options("A signal s(int, int = 0)", "A signal s(int)"))


## Whether `current` is the method that was promised, with more arguments that all have defaults.
func _only_adds_options(current: String, promised: String) -> bool:
	var end := promised.rfind(") -> ")
	if end < 0 or not current.ends_with(promised.substr(end)):
		return false
	var start := promised.left(end) + ("" if promised[end - 1] == "(" else ", ")
	# Godot allows no required argument after an optional one, so the first one decides.
	return current.begins_with(start) and " = " in current.trim_prefix(start).get_slice(",", 0)


func _describe(type: String) -> Array:
	var lines := ["extends " + ClassDB.get_parent_class(type)]
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		lines.append(
			"const %s = %d" % [constant, ClassDB.class_get_integer_constant(type, constant)]
		)
	for property in Classes.properties(type):
		var default = ClassDB.class_get_property_default_value(type, property.name)
		lines.append("var %s: %s = %s" % [property.name, _type_name(property), _literal(default)])
	for method in ClassDB.class_get_method_list(type, true):
		lines.append("func %s -> %s" % [_signature(method), _type_name(method.return)])
	for event in ClassDB.class_get_signal_list(type, true):
		lines.append("signal " + _signature(event))
	return lines


## GDScript passes arguments by position, so their names are no part of the promise.
func _signature(method: Dictionary) -> String:
	var arguments: Array = method.args.map(_type_name)
	var defaults: Array = method.default_args
	for index in defaults.size():
		arguments[index - defaults.size()] += " = " + _literal(defaults[index])
	return "%s(%s)" % [method.name, ", ".join(arguments)]


func _type_name(slot: Dictionary) -> String:
	if slot.type == TYPE_ARRAY and slot.hint_string:
		var item: String = slot.hint_string.trim_suffix(":").split(":")[-1]
		return "Array[%s]" % (type_string(item.to_int()) if item.is_valid_int() else item)
	return str(slot.class_name) if slot.class_name else type_string(slot.type)


func _literal(value) -> String:
	return value.get_class() if value is Object else var_to_str(value).replace("\n", " ")
