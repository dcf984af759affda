## Ordinary and extreme values for any argument or property.

const INT32_MAX = (1 << 31) - 1
const INT64_MAX = 0x7FFF_FFFF_FFFF_FFFF
const INTS = [0, -1, INT32_MAX, -INT32_MAX - 1, INT64_MAX, -INT64_MAX - 1]
const FLOATS = [0.0, -1.0, 1e-30, 1e9, 3e38, -3e38, 1e300, INF, -INF, NAN]
const COORDINATES = [0, -1, 1_000_000, INT32_MAX, -INT32_MAX - 1]
const ITEM_TYPES = {
	TYPE_PACKED_BYTE_ARRAY: TYPE_INT,
	TYPE_PACKED_INT32_ARRAY: TYPE_INT,
	TYPE_PACKED_INT64_ARRAY: TYPE_INT,
	TYPE_PACKED_FLOAT32_ARRAY: TYPE_FLOAT,
	TYPE_PACKED_FLOAT64_ARRAY: TYPE_FLOAT,
	TYPE_PACKED_STRING_ARRAY: TYPE_STRING,
	TYPE_PACKED_VECTOR2_ARRAY: TYPE_VECTOR2,
	TYPE_PACKED_VECTOR3_ARRAY: TYPE_VECTOR3,
	TYPE_PACKED_COLOR_ARRAY: TYPE_COLOR,
}
const CONCRETE_CLASSES = {
	"Node": "Node3D",
	"Material": "ShaderMaterial",
	"Mesh": "ArrayMesh",
	"Shape2D": "CircleShape2D",
	"Shape3D": "SphereShape3D",
	"Texture2D": "ImageTexture",
}
const ORDINARY = {
	TYPE_INT: 1,
	TYPE_FLOAT: 1.0,
	TYPE_VECTOR2: Vector2(1.5, 1.5),
	TYPE_VECTOR3: Vector3(1.5, 0, 1.5),
	TYPE_VECTOR2I: Vector2i(1, 1),
	TYPE_RECT2: Rect2(0, 0, 9, 5),
	TYPE_RECT2I: Rect2i(0, 0, 9, 5),
	TYPE_AABB: AABB(Vector3.ZERO, Vector3(9, 1, 5)),
}


static func ordinary(type: int) -> Variant:
	return ORDINARY.get(type, type_convert(null, type))


## Empty for a type that has no entry here yet.
static func of(type: int) -> Array:
	if type in ITEM_TYPES:
		var lists := [[]] + of(ITEM_TYPES[type]).map(func(item): return [item, item])
		return lists.map(func(list): return type_convert(list, type))
	var texts := ["", " \n\t", "\ufeff🧟%s", "res://nothing", "#.".repeat(50_000)]
	var numbers := INTS + [NAN, INF]
	var by_type := {
		TYPE_NIL: [null, 0, "", [], PackedByteArray([255])],
		TYPE_BOOL: [false, true],
		TYPE_INT: INTS,
		TYPE_FLOAT: FLOATS,
		TYPE_STRING: texts,
		TYPE_STRING_NAME: texts,
		TYPE_CALLABLE: [Callable()],
		TYPE_NODE_PATH: [^"", ^".", ^"/nothing"],
		TYPE_VECTOR2: _pairs(FLOATS, func(a, b): return Vector2(a, b)),
		TYPE_VECTOR3: _pairs(FLOATS, func(a, b): return Vector3(a, b, a)),
		TYPE_VECTOR2I: _pairs(COORDINATES, func(a, b): return Vector2i(a, b)),
		TYPE_RECT2: _pairs(FLOATS, func(a, b): return Rect2(b, b, a, a)),
		TYPE_RECT2I: _pairs(COORDINATES, func(a, b): return Rect2i(b, b, a, a)),
		TYPE_AABB: _pairs(FLOATS, func(a, b): return AABB(Vector3(b, b, b), Vector3(a, a, a))),
		TYPE_COLOR: FLOATS.map(func(a): return Color(a, a, a, a)),
		TYPE_DICTIONARY: [{}, {null: null}] + numbers.map(func(a): return {a: 1, 1: a}),
	}
	return by_type.get(type, [])


## Each number with itself, and with 1.
static func _pairs(numbers: Array, make: Callable) -> Array:
	return numbers.map(func(a): return make.call(a, a)) + numbers.map(make.bind(1))
