## Moves properties off their defaults, because a scene stores only the values that differ.

const Classes = preload("../classes.gd")
const BY_TYPE = {
	TYPE_STRING: "x",
	TYPE_STRING_NAME: &"saved",
	TYPE_VECTOR2: Vector2(2, 3),
	TYPE_VECTOR3: Vector3(2, 3, 4),
	TYPE_VECTOR2I: Vector2i(11, 9),
	TYPE_RECT2: Rect2(1, 2, 3, 4),
	TYPE_RECT2I: Rect2i(1, 2, 3, 4),
	TYPE_COLOR: Color.TEAL,
	TYPE_DICTIONARY: {1: 2.0},
	TYPE_PACKED_INT32_ARRAY: [1, 2],
}


## Changes each plain property that still has its default. A property logs an error for each value
## that it refuses, and the caller has to take those.
static func apply(object: Object) -> void:
	for property in Classes.properties(object.get_class()):
		var default = ClassDB.class_get_property_default_value(object.get_class(), property.name)
		for value in _candidates(property, default):
			if object.get(property.name) == default:
				object.set(property.name, value)


static func _candidates(property: Dictionary, default) -> Array:
	match property.type:
		TYPE_BOOL:
			return [not default]
		TYPE_INT, TYPE_FLOAT:
			return [default + 1, default - 1, 0.25]
	var other = BY_TYPE.get(property.type)
	return [] if other == null else [type_convert(other, property.type)]
