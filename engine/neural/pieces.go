package neural

import "github.com/knowtrace/knowtrace/datasets"

// pieceLength is how many answers of one history a batch of the predictor holds. The state carries the rest.
const pieceLength = 128

// piece is a window of bulk prediction.
type piece struct {
	window
	continues bool // it starts from the state that earlier pieces left
	saves     bool // it leaves its state for later pieces
	silent    bool // it only moves the state on: its answers have been predicted already
}

// appendPieces cuts the answers first to end-1 of one student, between bundles. A bundle that is longer than a piece
// runs twice: each part of it is predicted from the state before the bundle, and only then do the parts move that state.
func appendPieces(pieces []piece, log *datasets.Log, first, end int) []piece {
	inBundle := func(a int) bool { return a < end && log.Bundled != nil && log.Bundled[a] }
	for at := first; at < end; {
		stop := min(at+pieceLength, end)
		for stop > at && inBundle(stop) {
			stop--
		}
		if stop > at {
			pieces, at = append(pieces, piece{window: window{at, stop - at}, continues: at > first, saves: stop < end}), stop
			continue
		}
		for stop++; inBundle(stop); {
			stop++
		}
		for part := at; part < stop; part += pieceLength {
			pieces = append(pieces, piece{window: window{part, min(pieceLength, stop-part)}, continues: at > first})
		}
		for part := at; part < stop && stop < end; part += pieceLength {
			pieces = append(pieces, piece{window: window{part, min(pieceLength, stop-part)}, continues: part > first, saves: true, silent: true})
		}
		at = stop
	}
	return pieces
}
