package engine

import (
	"github.com/knowtrace/knowtrace/engine/internal/bkt"
	"github.com/knowtrace/knowtrace/engine/internal/irt"
	"github.com/knowtrace/knowtrace/engine/internal/logistic"
	"github.com/knowtrace/knowtrace/engine/model"
)

var classical = []model.Kind{
	{Name: "bkt", Summary: "Bayesian knowledge tracing", Defaults: bkt.Defaults, Fit: bkt.Fit, Load: bkt.Load,
		Import: bkt.Import, ImportScope: model.PerSkill},
	{Name: "bkt-forget", Summary: "BKT with forgetting", Defaults: bkt.ForgettingDefaults, Fit: bkt.FitForgetting, Load: bkt.Load,
		Import: bkt.ImportForgetting, ImportScope: model.PerSkill},
	{Name: "bkt-irt", Summary: "a chain for each student and item, which settles on an IRT curve", Defaults: bkt.BridgeDefaults, Fit: bkt.FitBridge, Load: bkt.LoadBridge,
		Import: bkt.ImportBridge, ImportScope: model.PerItem},
	{Name: "rasch", Summary: "IRT with a difficulty for each item", Defaults: irt.Defaults, Fit: irt.Rasch.Fit, Load: irt.Rasch.Load,
		Import: irt.Rasch.Import, ImportScope: model.PerItem},
	{Name: "2pl", Summary: "IRT with difficulty and discrimination", Defaults: irt.Defaults, Fit: irt.TwoPL.Fit, Load: irt.TwoPL.Load,
		Import: irt.TwoPL.Import, ImportScope: model.PerItem},
	{Name: "3pl", Summary: "2pl with guessing", Defaults: irt.Defaults, Fit: irt.ThreePL.Fit, Load: irt.ThreePL.Load,
		Import: irt.ThreePL.Import, ImportScope: model.PerItem},
	{Name: "4pl", Summary: "2pl with guessing and slipping", Defaults: irt.Defaults, Fit: irt.FourPL.Fit, Load: irt.FourPL.Load,
		Import: irt.FourPL.Import, ImportScope: model.PerItem},
	{Name: "mirt", Summary: "compensatory multidimensional IRT", Defaults: irt.DefaultsMIRT, Fit: irt.FitMIRT, Load: irt.LoadMIRT,
		Import: irt.ImportMIRT, ImportScope: model.PerItem},
	{Name: "dynamic-irt", Summary: "rasch with an ability that drifts", Defaults: irt.Defaults, Fit: irt.FitDynamic, Load: irt.LoadDynamic,
		Import: irt.ImportDynamic, ImportScope: model.PerItem},
	{Name: "afm", Summary: "logistic regression on attempts at each skill", Defaults: logistic.Defaults, Fit: logistic.AFM.Fit, Load: logistic.AFM.Load},
	{Name: "pfa", Summary: "logistic regression on right and wrong answers to each skill", Defaults: logistic.Defaults, Fit: logistic.PFA.Fit, Load: logistic.PFA.Load},
	{Name: "best-lr", Summary: "logistic regression on items, skills and log counts", Side: always, Defaults: logistic.Defaults, Fit: logistic.BestLR.Fit, Load: logistic.BestLR.Load},
	{Name: "das3h", Summary: "best-lr with counts in time windows, for forgetting", Side: always, Defaults: logistic.Defaults, Fit: logistic.DAS3H.Fit, Load: logistic.DAS3H.Load},
}

func always() bool { return true }
