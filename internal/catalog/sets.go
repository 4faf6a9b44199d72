package catalog

// The folders that the files come from, each pinned to a commit.
const (
	akt   = "https://raw.githubusercontent.com/arghosh/AKT/01b7e8d7d7c862cabc9467108e3e7f2555653a88/data/"
	dkvmn = "https://raw.githubusercontent.com/jennyzhang0215/DKVMN/96c2834ae6968fbfb761b5ba96be26b054c7c1c3/data/"
	dkt   = "https://raw.githubusercontent.com/chrispiech/DeepKnowledgeTracing/5973a6ce805fec7472fc5c02d4d98989abf7f3ad/data/"
)

const (
	assistmentsTerms    = "ASSISTments data: do not try to identify a student, and do not pass the data on."
	assistmentsCitation = "Feng, Heffernan and Koedinger (2009) for ASSISTments; Ghosh et al. (2020) for the split."
)

// Sets returns the catalogue.
func Sets() []Set {
	return []Set{
		{
			Name: "assist2009", About: "ASSISTments 2009-2010, skill builders", Students: 4151, Rows: 325637,
			Terms: assistmentsTerms, Citation: assistmentsCitation,
			Files: []File{
				{Train, akt + "assist2009_pid/assist2009_pid_train1.csv", "2b373459f4a55e305b7cc5aea3106398a1383c3356de5eaf8b249cd010ae01b7"},
				{Valid, akt + "assist2009_pid/assist2009_pid_valid1.csv", "547c17ad179e850edc7a8a8a1e74a2e371e5eaeafcb2c375b7ae53248e733db0"},
				{Test, akt + "assist2009_pid/assist2009_pid_test1.csv", "7a1cb2bc8045dbe1016253fdd1dc831b26580638e15a7b7b99c5d7c73d3c3915"},
				{Side, akt + "assist2009_pid/skill.json", "f3a3e5e9d719c264b28a8bcedf5a7debfbf51f3c6c78db206175f0c443de6ccd"},
			},
		},
		{
			Name: "assist2015", About: "ASSISTments 2015, skill builders", Students: 19840, Rows: 683801,
			Terms: assistmentsTerms, Citation: assistmentsCitation,
			Files: []File{
				{Train, akt + "assist2015/assist2015_train1.csv", "04643add648a1ef101a98a716699670bf739866098623bfc667f12b2fcb2828a"},
				{Valid, akt + "assist2015/assist2015_valid1.csv", "042debf8136c6b9ff0f61dc44941bf4e804fdf35cf0ecb7bab59595a32be77dd"},
				{Test, akt + "assist2015/assist2015_test1.csv", "7d3155b38d5753a111412467c7f7e00d66b2f56979393c948612e43a7b12ce49"},
			},
		},
		{
			Name: "statics2011", About: "OLI Engineering Statics, 2011", Students: 333, Rows: 189297,
			Terms:    "PSLC DataShop data: for research only; do not pass it on.",
			Citation: "Koedinger et al. (2010) for PSLC DataShop, which hosts OLI Engineering Statics; Ghosh et al. (2020) for the split.",
			Files: []File{
				{Train, akt + "statics/statics_train1.csv", "cca95120288790d722ba36d0c2ccfde2867a0eb1390f0a1747491f483f6b81db"},
				{Valid, akt + "statics/statics_valid1.csv", "860acb365312bb0fda43f913edd31d1d2441681a82371af69abaaf1b7f18405f"},
				{Test, akt + "statics/statics_test1.csv", "2e3e30e98fe1b502345939bc83354f3dd86006b3deb227799da2772d963b1b3d"},
				{Side, dkvmn + "STATICS/STATICS_qid_sid_sname", "6893c8a25ad1b2ed3aad0af1ac6938e48802f2aaf39877528d2336c53676ef24"},
			},
		},
		{
			Name: "synthetic", About: "Synthetic-5: 50 items of 5 hidden concepts", Students: 2000, Rows: 100000,
			Terms:    "Simulated students: it holds no personal data.",
			Citation: "Piech et al. (2015), Deep Knowledge Tracing.",
			Files: []File{
				{Train, dkvmn + "synthetic/naive_c5_q50_s4000_v4_train.csv", "bdb83945f3aa92c1e9d3bb73a2416555dbda3aa95828fd03dbeaa0e8bd196acc"},
				{ExtraTest, dkvmn + "synthetic/naive_c5_q50_s4000_v4_test.csv", "cd9c314be2f1a0a87e1339c0677bf78c2a34bb3550d25b4c3b6ce0162505a088"},
				{Side, dkt + "synthetic/info/naive_c5_q50_s4000_v4_info.txt", "80265c4443784ea1be9dbb142bcdaf880065021449433cb3f68e38c13533bc91"},
			},
		},
	}
}
