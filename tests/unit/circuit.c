#include "check.h"
#include "core/memory.h"

#include <emd/random.h>
#include <emd/simulation.h>

static const char sample[] = "\xef\xbb\xbf# two cells\r\n"
                             "cell AB AB/PD 4\r\n"
                             "  cell\tLP  LP2 Na=120 # stronger\n"
                             "\n"
                             "gap LP AB 2^-1\n"
                             "synapse AB LP acetylcholine 3\n"
                             "input * constant 0.25\n"
                             "input AB,LP pulse amplitude=1 start=5 width=2 period=9 count=3\n"
                             "input LP,AB noise sd=1 tau=5\n"
                             "temperature 12\n"
                             "channel X K\n"
                             "gate X m^2 a = exp(V/9); steady = a/(1 + a); tau = 2\r\n"
                             "q10 m=2 m_X=3\n"
                             "reversal K=-90\n"
                             "variant rene2025";

static emd_circuit_file *parse(const char *text, size_t length, emd_error *err)
{
    FILE *in = fmemopen((void *)text, length, "r");
    emd_circuit_file *file = emd_circuit_read(in, "x", NULL, err);
    fclose(in);
    return file;
}

Test(circuit, is_read)
{
    emd_error err;
    emd_circuit_file *file = parse(sample, strlen(sample), &err);
    cr_assert(file, "%s", err.message);
    const emd_circuit *c = &file->circuit;
    cr_assert(c->cell_count == 2 && c->connection_count == 2 && c->input_count == 4);
    cr_assert(file->variant == EMD_RENE2025 && c->currents[1] == 0.25);
    const double changed[] = {120, 0, 6, 30, 5, 50, 0.05, 0.02};
    cr_assert_arr_eq(c->cells[1].conductances, changed, sizeof changed);
    cr_assert(c->cells[0].conductances[EMD_CAT] == 5 && c->connections[0].strength == 0.5);
    cr_assert(c->inputs[1].kind == EMD_SHARED &&
              c->inputs[2].noise.seed != c->inputs[3].noise.seed);
    cr_assert(strstr(file->statements, "4\ncell LP LP2 Na=120\ngap"));
    emd_circuit_file_free(file);
}

Test(circuit, errors_give_their_line_and_cause)
{
    static const char *const cases[][2] = {
        {"neuron B LP1", "not a statement"},
        {"cell A LP1", "declared already"},
        {"cell 2B LP1", "cannot name a cell"},
        {"cell t LP1", "names a column"},
        {"cell B", "the line ends"},
        {"cell B LP9", "not a published cell"},
        {"cell B LP1 Ca=1", "not a channel"},
        {"cell B Na=1 Na=2", "twice"},
        {"cell B Na=-1", "Na must be from 0"},
        {"cell B Na=fast", "fast"},
        {"synapse A B glutamate 1", "no cell \"B\""},
        {"synapse A A gap 1", "not glutamate or"},
        {"synapse A A glutamate 1 nS", "\"nS\" is one word too many"},
        {"gap A A 1", "two different cells"},
        {"variant new", "not prinz2004"},
        {"input A,A constant 1", "listed twice"},
        {"input A ramp 1", "not constant, pulse"},
        {"input A noise sd=1", "tau is missing"},
        {"input A noise sd=1 tau=1 mean=2", "\"mean\" is out of place"},
        {"input A pulse amplitude=1 start=0 width=5 period=2", "shorter than the width"},
        {"input A pulse amplitude=1 start=0 width=5 count=2", "needs a period"},
        {"input A table currents.tsv", "may not read"},
        {"temperature 295", "degrees Celsius"},
        {"q10 m_leak=2", "has no Q10"},
        {"q10 g=0", "a Q10 must be"},
        {"reversal Kd=-90", "no reversal potential"},
        {"channel na 50", "has a meaning already"},
        {"channel x 0", "declared already"},
        {"gate Na m steady = 1; tau = 1", "of one's own"},
        {"gate X m^9 steady = 1; tau = 1", "not m, h or a power"},
        {"gate X m steady = 1", "needs steady"},
        {"gate X m steady = 1; tau = 0", "tau must be above 0, but is 0 at V = -50 mV"},
        {"gate X m steady = 1; tau = 20 - V", "is 0 at V = 20 mV"},
        {"gate X h steady = -V/60; tau = 1",
         "steady must be from 0 to 1, but is 1.00208 at V = -60.125"},
        {"gate X h steady = sqrt(V); tau = 1", "undefined at V = -50"},
        {"gate X m steady = 1; tau = v", "\"v\" is not V"},
        {"gate X m steady = 1; tau = (2", "tau = (2<HERE>"},
        {"gate X m steady = 1; tau = 2; tua = 3", "no formula uses it"},
        {"gate X m steady = 1; tau = 2; calcium = V", "a concentration"},
        {"cell \1", "not plain text"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[200];
        emd_error err;
        const int length =
            snprintf(text, sizeof text, "cell A AB1\nchannel X 0\n%s\n", cases[i][0]);
        cr_assert_null(parse(text, (size_t)length, &err), "%s", cases[i][0]);
        cr_assert(err.cause == EMD_BAD_DATA && strncmp(err.message, "x:3: ", 5) == 0 &&
                      strstr(err.message, cases[i][1]),
                  "%s", err.message);
    }
}

Test(circuit, conductances_in_other_units_get_a_remark)
{
    static const char *const cases[][2] = {{"cell A AB1 Na=4999 Kd=0\ncell B AB1 Na=1", NULL},
                                           {"cell A AB1\ncell B LP1 CaS=100", "x:2: CaS=100"},
                                           {"cell A Na=0.1 Kd=0.05", "x:1: Na=0.1"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        emd_error err;
        emd_circuit_file *file = parse(cases[i][0], strlen(cases[i][0]), &err);
        cr_assert(cases[i][1] ? strstr(file->remark, cases[i][1]) != NULL : !*file->remark, "%s",
                  file->remark);
        emd_circuit_file_free(file);
    }
}

Test(circuit, a_damaged_file_is_read_or_refused_by_name)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", 0);
    for (int trial = 0; trial < 300; trial++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof text);
        text[gsl_rng_uniform_int(rng, sizeof text)] = sample[gsl_rng_uniform_int(rng, sizeof text)];
        emd_error err;
        emd_circuit_file *file = parse(text, 1 + gsl_rng_uniform_int(rng, sizeof text), &err);
        cr_assert(file ? file->circuit.cell_count > 0 : strncmp(err.message, "x:", 2) == 0);
        emd_circuit_file_free(file);
    }
}

/* With no conductance at all, a cell adds up the charge that it is given. */
Test(circuit, inputs_deliver_their_charge_wherever_their_edges_fall)
{
    double points[] = {1.013, 0, 21.013, 1, 21.013, -2, 24.513, -2};
    emd_input inputs[] = {{EMD_PULSES, 0, .pulses = {3, 0.777, 0.011, 0.93, 31}},
                          {.kind = EMD_SHARED, .cell = 1},
                          {EMD_WAVEFORM, 1, .waveform = {4, points}}};
    emd_cell cells[2] = {0};
    const emd_circuit circuit = {2, 0, 3, cells, .inputs = inputs, .currents = (double[]){0.1, 0}};
    emd_error err;
    emd_integrator *integrator = emd_integrator_open(EMD_PRINZ2004, 0.05, &err);
    assert_ok(emd_thermalise(integrator, 2, cells, &err));
    emd_simulation *simulation = emd_simulation_open(integrator, 1, &circuit, &err);
    emd_simulation_advance(simulation, 1000);
    const double pulses = 3 * 0.011 * 31;
    assert_near(emd_simulation_voltage(simulation, 0, 0), -50 + pulses + 0.1 * 50, 1e-9);
    assert_near(emd_simulation_voltage(simulation, 0, 1), -50 + pulses + 10 - 7, 1e-9);
    emd_simulation_close(simulation);
    emd_integrator_close(integrator);
}
