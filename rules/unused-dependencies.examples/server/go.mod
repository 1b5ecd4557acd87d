module example.com/server

require (
	example.com/driver v1.0.0 // cfdb:no-match
	example.com/forgotten v1.0.0 // cfdb:match
	example.com/further v1.0.0 // indirect; cfdb:no-match
)
