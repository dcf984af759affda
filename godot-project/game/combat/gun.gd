class_name Gun
extends ProjectileMultiMesh
## Holds the bullets of one gun, and remembers the line of each, to tell where it has hit.

## Maps the id of each bullet to its origin and its direction.
var _lines: Dictionary[int, PackedVector3Array] = {}


func _ready() -> void:
	projectiles_ended.connect(_forget.unbind(1), CONNECT_DEFERRED)


func shoot(origin: Vector3, direction: Vector3) -> void:
	# In a network game, only the host gets an id.
	for bullet: int in fire([origin], [direction]):
		_lines[bullet] = PackedVector3Array([origin, direction])


## Returns the point at which a bullet passes an agent. For a bullet from a loaded game or from the
## host, it returns the agent's chest.
func get_hit_point(bullet: int, feet: Vector3) -> Vector3:
	if not _lines.has(bullet):
		return feet + Effects.CHEST
	var origin: Vector3 = _lines[bullet][0]
	var direction: Vector3 = _lines[bullet][1]
	var level: Vector3 = direction.slide(Vector3.UP)
	return origin + direction * (feet - origin).dot(level) / level.length_squared()


func get_direction(bullet: int) -> Vector3:
	return _lines[bullet][1] if _lines.has(bullet) else Vector3.ZERO


func _forget(bullets: PackedInt64Array) -> void:
	for bullet: int in bullets:
		_lines.erase(bullet)
