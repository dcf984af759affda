extends TestCase
## Gives every property and every argument of every class extreme values, one at a time. The result
## must be harmless, or one error that names the class.

enum Place { OUTSIDE_TREE, IN_3D, IN_2D }
## The extremes of an object, which is made anew for each try.
enum Subject { NULL, FREED, OUTSIDE_TREE, FREED_AFTERWARDS, ITSELF }

const Classes = preload("classes.gd")
const Values = preload("extreme_values.gd")
const TIME_LIMIT = 900
const MOST_MEMORY_MIB = 1024
## How godot-rust, and then Godot, refuse an argument that does not fit its type.
const TYPE_ERRORS = ["godot-rust function call failed", "Error calling method from 'callv'"]

var _complained_of := {}
var _nan := RegEx.create_from_string("\\bnan\\b")
## These are read once for each class, because ClassDB takes longer than a try does.
var _property_names: Array
var _methods_without_arguments: Array


func test_nodes_outside_the_tree():
	await _try_every_member(Place.OUTSIDE_TREE)


func test_nodes_at_work_in_3d():
	await _try_every_member(Place.IN_3D)


func test_nodes_at_work_in_2d():
	await _try_every_member(Place.IN_2D)


func _try_every_member(place: Place):
	for type in Classes.names().filter(ClassDB.can_instantiate):
		_property_names = Classes.properties(type).map(func(property): return property.name)
		_methods_without_arguments = Classes.methods(type).filter(
			func(own): return own.args.is_empty()
		)
		for property in Classes.properties(type):
			for value in _extremes(property):
				await _try(place, type, property, value, _set_property.bind(property.name))
		for method in Classes.methods(type):
			if method.args.is_empty():
				await _try(place, type, method, null, _call_method.bind(method, -1))
			for index in method.args.size():
				var slot: Dictionary = method.args[index].merged({"member": method.name})
				for value in _extremes(slot):
					await _try(place, type, slot, value, _call_method.bind(method, index))
	if OS.get_name() == "Linux":
		assert_lt(_peak_memory_mib(), MOST_MEMORY_MIB, "peak memory in MiB")


func _extremes(slot: Dictionary) -> Array:
	var type := _item_type(slot)
	var values := Subject.values() if type == TYPE_OBJECT else Values.of(type)
	assert_false(values.is_empty(), "add extremes for the %s %s" % [type_string(type), slot.name])
	return values


## `use` takes the node and the value, and returns the result.
func _try(place: Place, type: String, slot: Dictionary, extreme, use: Callable):
	var member := ("%s.%s %s" % [type, slot.get("member", ""), slot.name]).replace(". ", ".")
	var is_object := _item_type(slot) == TYPE_OBJECT
	var shown: String = Subject.find_key(extreme) if is_object else str(extreme).left(60)
	report_progress("%s with %s" % [member, shown])
	var is_node := ClassDB.is_parent_class(type, "Node")
	var root := Classes.scene([type] if is_node else [], place == Place.IN_2D)
	var node: Object = Classes.node_in(root, type) if is_node else ClassDB.instantiate(type)
	if place != Place.OUTSIDE_TREE:
		add_child(root)
	var value = _make_object(slot, extreme, node, root) if is_object else extreme
	var errors := take_errors()
	var before := _contents(node)
	var result = use.call(node, _wrap(slot, value))
	errors = (errors + take_errors()).filter(_is_not_type_error)
	var is_untouched := errors.is_empty() or _contents(node) == before
	if is_object and extreme == Subject.FREED_AFTERWARDS and value is Node:
		value.free()
	if place == Place.OUTSIDE_TREE:
		add_child(root)
	await physics_frames(3)
	var later_errors := take_errors().filter(_is_not_configuration_warning.bind(type))
	var state := [result, _state(node)]
	# Each of those calls may rightly refuse what the value has led to.
	take_errors()
	root.free()

	var faults: Array = test_record.error_log.take_faults()
	var rules := {
		"panicked: %s" % [faults.slice(0, 1)]: faults.is_empty(),
		"logged %s" % [errors.slice(0, 3)]: errors.size() < 2 and errors.all(_names.bind(type)),
		"changed in spite of %s" % [errors]: is_untouched,
		"then logged %s" % [later_errors.slice(0, 3)]: later_errors.size() < 2,
		"made a NaN": not _has_nan(state),
	}
	var broken := rules.keys().filter(func(rule): return not rules[rule])
	# One complaint for each member is enough to read.
	if not member in _complained_of and not assert_eq(broken, [], "%s with %s" % [member, shown]):
		_complained_of[member] = true


func _set_property(node: Object, value, property: String) -> Variant:
	node.set(property, value)
	return null


func _call_method(node: Object, value, method: Dictionary, index: int) -> Variant:
	var arguments: Array = method.args.map(_ordinary)
	if index >= 0:
		arguments[index] = value
	return node.callv(method.name, arguments)


func _ordinary(slot: Dictionary) -> Variant:
	var type := _item_type(slot)
	return _wrap(slot, _new_object(slot) if type == TYPE_OBJECT else Values.ordinary(type))


## An object of the slot's class in the state that `subject` names. A resource is simply empty.
func _make_object(slot: Dictionary, subject: Subject, node: Object, root: Node) -> Variant:
	var type := _object_class(slot)
	if subject == Subject.NULL or subject == Subject.ITSELF and not node.is_class(type):
		return null
	if subject == Subject.ITSELF:
		return node
	var object := _new_object(slot)
	if object is Node:
		if subject == Subject.FREED_AFTERWARDS:
			root.add_child(object)
		# A typed array cannot take a node that has been freed.
		elif subject == Subject.FREED and slot.type != TYPE_ARRAY:
			object.free()
	return object


func _new_object(slot: Dictionary) -> Object:
	var type := _object_class(slot)
	var object: Object = ClassDB.instantiate(Values.CONCRETE_CLASSES.get(type, type))
	return auto_free(object) if object is Node else object


## What a refused call must leave as it was: the properties, and the save of a node that has one.
func _contents(node: Object) -> Array:
	# A crowd reads its grid when it is first asked something, and a save shows whether it has.
	if node.has_method("get_ids"):
		node.get_ids()
	var properties := _property_names.map(node.get)
	var contents := [str(properties), node.save_state() if node.has_method("save_state") else null]
	take_errors()
	return contents


## The properties, the parent's transform, and the result of each method that takes no argument.
func _state(node: Object) -> Array:
	var state := _property_names.map(node.get)
	for method in _methods_without_arguments:
		state.append(node.call(method.name))
	return state + ([node.get_parent().transform] if node is Node else [])


## The slot's type, or that of its items if it is a typed array.
func _item_type(slot: Dictionary) -> int:
	if slot.get("type") != TYPE_ARRAY:
		return slot.get("type", TYPE_NIL)
	# The hint is a type's name, or "TYPE/HINT:CLASS" in numbers.
	if slot.hint_string.left(1).is_valid_int():
		return slot.hint_string.get_slice(":", 0).get_slice("/", 0).to_int()
	var type := range(TYPE_MAX).map(type_string).find(slot.hint_string)
	return type if type >= 0 else TYPE_OBJECT


func _object_class(slot: Dictionary) -> String:
	return slot.hint_string.split(":")[-1] if slot.type == TYPE_ARRAY else slot.class_name


func _wrap(slot: Dictionary, value) -> Variant:
	if slot.get("type") != TYPE_ARRAY:
		return value
	var type := _item_type(slot)
	return Array([value], type, _object_class(slot) if type == TYPE_OBJECT else "", null)


func _is_not_type_error(error: String) -> bool:
	return not TYPE_ERRORS.any(func(start): return error.begins_with(start))


func _is_not_configuration_warning(error: String, type: String) -> bool:
	return not error.begins_with(type + ' "')


func _names(error: String, type: String) -> bool:
	return type in error


func _has_nan(values: Array) -> bool:
	return _nan.search(str(values)) != null


func _peak_memory_mib() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	var text := status.get_buffer(4096).get_string_from_ascii()
	return text.get_slice("VmHWM:", 1).get_slice("kB", 0).to_int() >> 10
