package billing

type Bill struct {
	Total float64 // cfdb:match
	Cents int64   // cfdb:no-match
}

func Rates() []float64 { return nil } // cfdb:match
