class_name Weapon
extends Resource
## Describes how a gun shoots.

@export_range(0.01, 2.0, 0.01, "suffix:s") var interval: float = 0.1
@export_range(1, 50) var bullets: int = 1
@export_range(0.0, 90.0, 0.1, "radians_as_degrees") var spread: float = 0.0
@export_range(1.0, 100.0, 0.5, "suffix:m") var reach: float = 30.0
@export_range(1.0, 200.0, 1.0, "suffix:m/s") var bullet_speed: float = 60.0
@export var damage: float = 1.0
## One bullet hits at most this many agents of the horde.
@export_range(1, 32) var pierce: int = 1
@export_range(0.0, 50.0, 0.5, "suffix:m/s") var knockback: float = 0.0

@export_group("Feedback")
@export var sound: StringName
@export var flash_size: float = 1.0
@export_range(0.0, 1.0) var shake: float = 0.0
